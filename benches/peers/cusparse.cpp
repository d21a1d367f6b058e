// Times cuSPARSE's product on a matrix file from benches/sparse, with each of its CSR algorithms.
//   nvcc -O2 cusparse.cpp -o cusparse -lcusparse
#include <cuda_runtime.h>
#include <cusparse.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <vector>

#define CHECK(call) \
  if (int status = (call)) std::fprintf(stderr, "%s: status %d\n", #call, status), std::exit(1)

template <class T> T *upload(const std::vector<T> &host) {
  void *device;
  CHECK(cudaMalloc(&device, host.size() * sizeof(T)));
  CHECK(cudaMemcpy(device, host.data(), host.size() * sizeof(T), cudaMemcpyHostToDevice));
  return static_cast<T *>(device);
}

template <class T> std::vector<T> read(std::FILE *file, size_t count) {
  std::vector<T> data(count);
  CHECK(std::fread(data.data(), sizeof(T), count, file) != count);
  return data;
}

int main(int argc, char **argv) {
  std::FILE *file = argc == 2 ? std::fopen(argv[1], "rb") : nullptr;
  CHECK(!file);
  const auto counts = read<int>(file, 3);
  const int rows = counts[0], cols = counts[1], entries = counts[2];
  int *row_start = upload(read<int>(file, rows + 1)), *columns = upload(read<int>(file, entries));
  double *values = upload(read<double>(file, entries));
  std::vector<double> input(cols);
  for (int i = 0; i < cols; ++i) input[i] = i % 17;

  cusparseHandle_t handle;
  cusparseDnVecDescr_t x, y;
  cudaEvent_t start, stop;
  CHECK(cusparseCreate(&handle));
  CHECK(cusparseCreateDnVec(&x, cols, upload(input), CUDA_R_64F));
  CHECK(cusparseCreateDnVec(&y, rows, upload(std::vector<double>(rows)), CUDA_R_64F));
  CHECK(cudaEventCreate(&start) || cudaEventCreate(&stop));
  std::printf("  cuSPARSE product:");
  for (const auto algorithm : {CUSPARSE_SPMV_CSR_ALG1, CUSPARSE_SPMV_CSR_ALG2}) {
    cusparseSpMatDescr_t a;
    CHECK(cusparseCreateCsr(&a, rows, cols, entries, row_start, columns, values, CUSPARSE_INDEX_32I,
                            CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, CUDA_R_64F));
    const double one = 1, zero = 0;
    const auto call = [&](auto function, auto last) {
      CHECK(function(handle, CUSPARSE_OPERATION_NON_TRANSPOSE, &one, a, x, &zero, y, CUDA_R_64F, algorithm, last));
    };
    size_t bytes;
    call(cusparseSpMV_bufferSize, &bytes);
    void *scratch = upload(std::vector<char>(bytes + 1));
    call(cusparseSpMV_preprocess, scratch);
    call(cusparseSpMV, scratch);
    float batches[5];
    for (float &milliseconds : batches) {
      CHECK(cudaEventRecord(start));
      for (int i = 0; i < 20; ++i) call(cusparseSpMV, scratch);
      CHECK(cudaEventRecord(stop) || cudaEventSynchronize(stop) || cudaEventElapsedTime(&milliseconds, start, stop));
    }
    std::sort(batches, batches + 5);
    std::printf(algorithm == CUSPARSE_SPMV_CSR_ALG1 ? " default %.1f," : " deterministic %.1f\n", 1e3 * batches[2] / 20);
  }
}
