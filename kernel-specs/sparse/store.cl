#define GIVEN(k) given_value(k, source, mapping, origins, origin_start)
#define ALL_GIVEN(entry, value) given_values(entry, value, source, mapping, origins, origin_start)
{{#if (eq order "rows")}}
for_each(k, row_start[rows]) values[k] = GIVEN(k);
{{else if (eq order "shared")}}
{{> store_shared}}
{{else}}
for_each(row, rows) {
  const uint end = row_start[row + 1];
  Cursor cursor = start_of_row(row, starts);
  for (uint first = row_start[row]; first < end; first += AHEAD) {
    {{real}} value[AHEAD];
    if (mapping == 0) {
      UNROLLED for (uint u = 0; u < AHEAD; ++u) value[u] = first + u < end ? source[first + u] : 0;
    } else {
      uint entry[AHEAD];
      UNROLLED for (uint u = 0; u < AHEAD; ++u) entry[u] = first + u < end ? first + u : UINT_MAX;
      ALL_GIVEN(entry, value);
    }
    UNROLLED for (uint u = 0; u < AHEAD; ++u) {
      if (first + u < end) values[NEXT_PLACE(cursor)] = value[u];
    }
  }
}
{{/if}}
