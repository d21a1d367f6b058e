#define GIVEN(k) given_value(k, source, mapping, origins, origin_start)
{{#if (eq order "rows")}}
for_each(k, row_start[rows]) values[k] = GIVEN(k);
{{else}}
// A group reads the values of its rows side by side into local memory, and each work-item places its row's.
enum { STAGED = 2048 };
__local {{real}} staged[STAGED];
const uint id = get_local_id(0), size = get_local_size(0);
{{#if (eq order "shared")}}
// The fingerprints of the entries below the diagonal are taken from those above it. If nothing remains,
// the matrix is symmetric, and the values below the diagonal are never read.
__local uint group_sums[2];
const bool was_symmetric = asymmetry[2];
if (second_pass && (!was_symmetric || (asymmetry[0] | asymmetry[1]) == 0)) return;
const bool stores_lower = second_pass || !was_symmetric;
uint low_sum = 0, high_sum = 0;
if (id == 0) group_sums[0] = group_sums[1] = 0;
barrier(CLK_LOCAL_MEM_FENCE);
{{/if}}
for_each(item, ((ulong)rows + size - 1) / size * size) {
  const uint row = item, tile_end = row_start[min(row - id + size, rows)];
  const uint row_end = row_start[min(row + 1, rows)];
  uint k = row_start[min(row, rows)];
  Cursor cursor = start_of_row(min(row, rows - 1), starts);
  for (uint first = row_start[row - id]; first < tile_end; first += STAGED) {
    const uint count = min((uint)STAGED, tile_end - first);
#ifndef KS_HOST
    if (mapping == 0) {
      for (uint at = id; at < count; at += 8 * size) {
        {{real}} value[8];
        _Pragma("unroll") for (uint u = 0; u < 8; ++u) value[u] = source[first + min(at + u * size, count - 1)];
        _Pragma("unroll") for (uint u = 0; u < 8; ++u) {
          if (at + u * size < count) staged[at + u * size] = value[u];
        }
      }
    } else
#endif
    for (uint at = id; at < count; at += size) staged[at] = GIVEN(first + at);
    barrier(CLK_LOCAL_MEM_FENCE);
    for (; k < min(row_end, first + count); ++k) {
      const uint place = NEXT_PLACE(cursor);
      const {{real}} value = staged[k - first];
      {{#if (eq order "shared")}}
      if (stores_lower || cursor.column >= row) values[place] = value;
      const ulong print = fingerprint(row, cursor.column, value);
      const uint weight = (uint)(cursor.column > row) - (uint)(cursor.column < row);
      low_sum += weight * (uint)print;
      high_sum += weight * (uint)(print >> 32);
      {{else}}
      values[place] = value;
      {{/if}}
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
}
{{#if (eq order "shared")}}
atomic_add(group_sums, low_sum);
atomic_add(group_sums + 1, high_sum);
barrier(CLK_LOCAL_MEM_FENCE);
if (id == 0 && !second_pass) {
  atomic_add(asymmetry, group_sums[0]);
  atomic_add(asymmetry + 1, group_sums[1]);
}
{{/if}}
{{/if}}
