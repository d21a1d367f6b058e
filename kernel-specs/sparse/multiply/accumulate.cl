#ifdef KS_HOST
// Where a column was last seen in a row, by its hash. That is checked before it is believed.
ushort hints[1024] = {0};
#define HINT(column) hints[(column) * 0x9e3779b1u >> 22]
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
  if (left_columns[first] >= end_middle || left_columns[first + steps - 1] < first_middle) steps = 0;
  const uint skipped = rank_in_global(left_columns + first, steps, first_middle);
  steps = rank_in_global(left_columns + first, steps, end_middle) - skipped;
  first += skipped;
}
const uint length = !active || (adds && steps == 0) ? 0 : start[row + 1] - start[row];
__global const uint *far_columns = columns + start[row];
__global {{real}} *far_sums = values + (start[row] - values_base);

#ifdef KS_HOST
for (uint at = 0; at < length; ++at) HINT(far_columns[at]) = at;
for (uint at = 0; at < length && !adds; ++at) far_sums[at] = 0;
const uint rounds = steps;
#else
__local uint *own_columns = near_columns + team * room;
__local {{real}} *own_sums = near_sums + team * room;
const bool is_near = length <= room;
if (id == 0) most_steps = 0;
TEAM_BARRIER;
if (lane == 0) atomic_max(&most_steps, steps);
for (uint at = lane; at < length; at += size) {
  if (is_near) {
    own_columns[at] = far_columns[at];
    own_sums[at] = adds ? far_sums[at] : 0;
  } else if (!adds) {
    far_sums[at] = 0;
  }
}
TEAM_BARRIER;
const uint rounds = most_steps;
#endif

// The loads run ahead of their use: a left column by two steps, and its right row's range by one.
uint next_middle = steps > 0 ? left_columns[first] : 0, right_first = 0, right_end = 0;
{{real}} weight = 0;
for (uint step = 0; step <= rounds; ++step) {
  const uint now_first = right_first, now_end = right_end, middle = next_middle;
  const {{real}} now_weight = weight;
  right_first = right_end = 0;
  if (step < steps) {
    right_first = right_start[middle];
    right_end = right_start[middle + 1];
    weight = left_values[first + step - left_base];
    if (step + 1 < steps) next_middle = left_columns[first + step + 1];
  }
  for (uint at = now_first + lane; at < now_end; at += size) {
    const uint column = right_columns[at];
    const {{real}} term = now_weight * right_values[at - right_base];
#ifdef KS_HOST
    const uint hint = HINT(column);
    far_sums[hint < length && far_columns[hint] == column ? hint : rank_in_global(far_columns, length, column)] += term;
#else
    if (is_near) own_sums[rank_in_local(own_columns, length, column)] += term;
    else far_sums[rank_in_global(far_columns, length, column)] += term;
#endif
  }
  TEAM_BARRIER;
}

#ifndef KS_HOST
for (uint at = lane; at < length && is_near; at += size) far_sums[at] = own_sums[at];
#endif
{{/multiply/teams}}
