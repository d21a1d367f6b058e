// The kernels that the back end itself needs.

typedef unsigned long long u64;

struct Piece {
    u64 words[16];
};

template <typename Word>
__device__ void fill_words(void *to, u64 bytes, u64 period, u64 first, u64 length, const Piece &piece) {
    // A stride of whole periods keeps each thread on one word of the pattern.
    const unsigned words = period / sizeof(Word);
    const unsigned stride = gridDim.x * blockDim.x / words * words;
    const unsigned thread = blockIdx.x * blockDim.x + threadIdx.x;
    const u64 byte = thread % words * sizeof(Word) - first;
    if (thread >= stride || byte >= length) return;
    // Indexing would copy the piece to each thread's stack.
    u64 bits = 0;
#pragma unroll
    for (int i = 0; i < 16; i++) bits |= i == byte / 8 ? piece.words[i] : 0;
    const Word word = (Word)(bits >> (byte % 8 * 8));
    for (u64 i = thread; i < bytes / sizeof(Word); i += stride) ((Word *)to)[i] = word;
}

// In every `period` bytes of `to`, sets the `length` bytes from `first` on to those of `piece`.
extern "C" __global__ void fill(void *to, u64 bytes, u64 period, u64 first, u64 length, Piece piece) {
    const u64 alignment = (u64)to | period;
    if (alignment % 8 == 0) fill_words<u64>(to, bytes, period, first, length, piece);
    else if (alignment % 4 == 0) fill_words<unsigned>(to, bytes, period, first, length, piece);
    else fill_words<unsigned char>(to, bytes, period, first, length, piece);
}
