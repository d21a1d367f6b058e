const size_t i = get_global_id(0);
if (i >= n) return;
{{real}} sum = 0;
{{#each weights as |weight|}}
{{> tap}}
{{/each}}
y[i] = sum;
