__local real scratch[REDUCE_SCRATCH(2)];
__local real *first_pass = lists, *column = lists + m, *cosines = lists + 2 * m, *sines = lists + 3 * m;
// Volatile, so that no read sinks past the barrier after which the state changes.
volatile __global State *now = MAIN;
const uint id = get_local_id(0), slots = 2 * TOGETHER * (j / TOGETHER + 1), sharers = max(GROUP / slots, 1u);
const uint closed = now->steps, parts = opens ? projections[0] : 0;
const real pivot = now->pivot, growth = now->growth, old_carry = now->carry, target = now->target;
uint stop = now->stop;

real squares[2];
take_sums(1, squares, VECTOR_SUMS(0));
take_sums(1, squares + 1, PRODUCT_SUMS(0));
for (uint i = id; i + 1 < j + (closed == j); i += GROUP) {
  cosines[i] = COSINES[i];
  sines[i] = SINES[i];
}
// Several work-items share the parts of each sum of `project`. After a stop, those are stale.
for (uint task = id; task < slots * sharers && stop == RUNNING; task += GROUP) {
  real sum = 0;
  for (uint first = task / slots; first < parts; first += 4 * sharers) {
    real term[4];
    UNROLLED for (uint u = 0; u < 4; ++u) {
      const uint part = first + u * sharers;
      term[u] = part < parts ? projections[1 + part * slots + task % slots] : 0;
    }
    sum += (term[0] + term[1]) + (term[2] + term[3]);
  }
  shares[task] = sum;
}
group_sum2_{{real}}(squares, scratch);
barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
const real norm = sqrt(squares[0]), length = sqrt(squares[1]);

if (stop == RUNNING && closed < j) {
  // A Givens rotation removes the column's last entry.
  const real below = norm * growth, diagonal = hypot(pivot, below);
  const real cosine = pivot / diagonal, sine = below / diagonal, left = fabs(sine * old_carry);
  const bool usable = diagonal > 4 * EPSILON * growth;
  // Once only rounding errors remain of w, the space is exhausted.
  stop = !isfinite(diagonal) ? NOT_FINITE : !usable ? BREAKDOWN : left <= target || norm <= 4 * EPSILON ? REACHED : RUNNING;
  if (id == 0 && usable && stop != NOT_FINITE) {
    COSINES[j - 1] = cosines[j - 1] = cosine;
    SINES[j - 1] = sines[j - 1] = sine;
    TRIANGLE[(j - 1) * m + j - 1] = diagonal;
    ROTATED_RIGHT_SIDE[j - 1] = cosine * old_carry;
    now->carry = -sine * old_carry;
    now->norm = HISTORY[j % RING] = left;
    now->steps = j;
  }
}
if (stop == RUNNING && opens) stop = !isfinite(length) ? NOT_FINITE : length == 0 ? BREAKDOWN : RUNNING;
if (id == 0) now->stop = stop;
const uint count = stop == RUNNING && opens ? j + 1 : 0;

// With V the normalised basis, one pass of Gram-Schmidt gives c = V'w. A second would give
// V'(w - V c) = -E c, where E = V'V - I. `project` has measured E, so that pass needs no vectors.
for (uint i = id; i < count; i += GROUP) {
  real with_w = 0, with_last = 0;
  for (uint sharer = 0; sharer < sharers; ++sharer) {
    with_w += shares[sharer * slots + 2 * i];
    with_last += shares[sharer * slots + 2 * i + 1];
  }
  const real own_norm = i == j ? norm : NORMS[i];
  first_pass[i] = with_w / own_norm;
  OVERLAPS[i * m + j] = OVERLAPS[j * m + i] = i == j ? 0 : with_last / (own_norm * norm);
  if (i == j) NORMS[j] = norm;
}
barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
for (uint task = id; task < count * sharers; task += GROUP) {
  real sum = 0;
  for (uint k = task / count; k < count; k += sharers) sum += OVERLAPS[k * m + task % count] * first_pass[k];
  shares[task] = sum;
}
barrier(CLK_LOCAL_MEM_FENCE);
for (uint i = id; i < count; i += GROUP) {
  real second_pass = 0;
  for (uint sharer = 0; sharer < sharers; ++sharer) second_pass += shares[sharer * count + i];
  const real both = first_pass[i] - second_pass;
  column[i] = both / norm;
  COEFFICIENTS[1 + i] = both / length / NORMS[i];
}
barrier(CLK_LOCAL_MEM_FENCE);
if (id == 0 && count != 0) {
  real upper = column[0];
  for (uint i = 0; i < j; ++i) {
    const real lower = column[i + 1];
    TRIANGLE[j * m + i] = cosines[i] * upper + sines[i] * lower;
    upper = cosines[i] * lower - sines[i] * upper;
  }
  COEFFICIENTS[0] = 1 / length;
  now->pivot = upper;
  now->growth = length / norm;
  if (j == 0) now->carry = norm;
}
