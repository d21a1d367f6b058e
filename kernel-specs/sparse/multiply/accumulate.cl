#ifdef KS_HOST
// Where a column was last seen in a row, by its hash. That is checked before it is believed.
ushort hints[4096] = {0};
#define HINT(column) hints[(column) * 0x9e3779b1u >> 20]
#else
__local uint most_steps;
#endif
const uint left_base = left_start[first_row], values_base = start[first_row], right_base = right_start[first_middle];
const bool adds = first_middle != 0;
{{#> multiply/teams count="count"}}
const uint row = first_row + (active ? task : 0);
uint first = left_start[row], steps = active ? left_start[row + 1] - first : 0;
if (steps > left_limit) steps = 0;
if (end_middle != UINT_MAX && steps != 0) {
  const uint least = left_columns[first], most = left_columns[first + steps - 1];
  if (least >= end_middle || most < first_middle) steps = 0;
  const uint skipped = least >= first_middle ? 0 : rank_in_global(left_columns + first, steps, first_middle);
  steps = (most < end_middle ? steps : rank_in_global(left_columns + first, steps, end_middle)) - skipped;
  first += skipped;
}
const uint length = !active || (adds && steps == 0) ? 0 : start[row + 1] - start[row];
__global const uint *far_columns = columns + start[row];
__global {{real}} *far_sums = values + (start[row] - values_base);

#ifdef KS_HOST
for (uint at = 0; at < length; ++at) HINT(far_columns[at]) = at;
for (uint at = 0; at < length && !adds; ++at) far_sums[at] = 0;
for (size_t k = first, last = first + steps; k < last; ++k) {
  const size_t middle = left_columns[k];
  const {{real}} weight = left_values[k - left_base];
  for (size_t at = right_start[middle], end = right_start[middle + 1]; at < end; ++at) {
    const uint column = right_columns[at];
    uint rank = HINT(column);
    if (__builtin_expect(rank >= length || far_columns[rank] != column, 0)) rank = rank_in_global(far_columns, length, column);
    far_sums[rank] += weight * right_values[at - right_base];
  }
}
#else
{{> multiply/in_step}}
#endif
{{/multiply/teams}}
