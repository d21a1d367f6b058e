#define GIVEN(k) given_value(k, source, mapping, origins, origin_start)
{{#if (eq order "rows")}}
for_each(k, row_start[rows]) values[k] = GIVEN(k);
{{else}}
{{#if (eq order "shared")}}
// The fingerprints of the entries below the diagonal are taken from those above it. If nothing remains,
// the matrix is symmetric, and the values below the diagonal are never read.
__local uint group_sums[2];
const bool was_symmetric = asymmetry[2], stores_lower = second_pass || !was_symmetric;
const bool idle = second_pass && (!was_symmetric || (asymmetry[0] | asymmetry[1]) == 0);
uint low_sum = 0, high_sum = 0;
if (get_local_id(0) == 0) group_sums[0] = group_sums[1] = 0;
barrier(CLK_LOCAL_MEM_FENCE);
{{/if}}
for_each(item, {{#if (eq order "shared")}}idle ? 0 : {{/if}}rows) {
  const uint row = item, end = row_start[row + 1];
  Cursor cursor = start_of_row(row, starts);
  for (uint first = row_start[row]; first < end; first += AHEAD) {
    {{real}} value[AHEAD];
    if (mapping == 0) {
      UNROLLED for (uint u = 0; u < AHEAD; ++u) value[u] = first + u < end ? source[first + u] : 0;
    } else {
      UNROLLED for (uint u = 0; u < AHEAD; ++u) value[u] = first + u < end ? GIVEN(first + u) : 0;
    }
    UNROLLED for (uint u = 0; u < AHEAD; ++u) {
      if (first + u >= end) break;
      const uint place = NEXT_PLACE(cursor);
      {{#if (eq order "shared")}}
      if (stores_lower || cursor.column >= row) values[place] = value[u];
      const ulong print = fingerprint(row, cursor.column, value[u]);
      const uint weight = (uint)(cursor.column > row) - (uint)(cursor.column < row);
      low_sum += weight * (uint)print;
      high_sum += weight * (uint)(print >> 32);
      {{else}}
      values[place] = value[u];
      {{/if}}
    }
  }
}
{{#if (eq order "shared")}}
if (low_sum | high_sum) {
  atomic_add(group_sums, low_sum);
  atomic_add(group_sums + 1, high_sum);
}
barrier(CLK_LOCAL_MEM_FENCE);
if (get_local_id(0) == 0 && !second_pass) {
  atomic_add(asymmetry, group_sums[0]);
  atomic_add(asymmetry + 1, group_sums[1]);
}
{{/if}}
{{/if}}
