// A peer of the suite: benches/suite/peer.rs describes its file and its output. It times cuSPARSE's product, and
// CG without a preconditioner from cuSPARSE and cuBLAS at their best: with scalars on the device, as a graph.
//   nvcc -O2 -arch=native cusparse.cu -o cusparse -lcusparse -lcublas
#include <cublas_v2.h>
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

cudaStream_t stream;

// The median microseconds of five batches of queued calls, after one call to warm up.
template <class Work> double microseconds(int calls, Work work) {
  cudaEvent_t start, stop;
  CHECK(cudaEventCreate(&start) || cudaEventCreate(&stop));
  float batches[5];
  work();
  for (float &milliseconds : batches) {
    CHECK(cudaEventRecord(start, stream));
    for (int i = 0; i < calls; ++i) work();
    CHECK(cudaEventRecord(stop, stream) || cudaEventSynchronize(stop) || cudaEventElapsedTime(&milliseconds, start, stop));
  }
  std::sort(batches, batches + 5);
  return 1e3 * batches[2] / calls;
}

enum Scalar { RHO, NEXT_RHO, CURVATURE, ALPHA, MINUS_ALPHA, BETA, ONE, SCALARS };
__global__ void next_alpha(double *s) { s[ALPHA] = s[RHO] / s[CURVATURE], s[MINUS_ALPHA] = -s[ALPHA]; }
__global__ void next_beta(double *s) { s[BETA] = s[NEXT_RHO] / s[RHO], s[RHO] = s[NEXT_RHO]; }

// An iteration, where `product` queues q = A p.
template <class Product> double time_cg(int n, double *p, double *q, Product product) {
  cublasHandle_t blas;
  CHECK(cublasCreate(&blas) || cublasSetStream(blas, stream) || cublasSetPointerMode(blas, CUBLAS_POINTER_MODE_DEVICE));
  CHECK(cublasSetWorkspace(blas, upload(std::vector<char>(32 << 20)), 32 << 20));
  std::vector<double> ones(n, 1), scalars(SCALARS, 1);
  scalars[RHO] = n;
  double *x = upload(std::vector<double>(n)), *r = upload(ones), *s = upload(scalars);
  CHECK(cudaMemcpy(p, r, n * sizeof(double), cudaMemcpyDeviceToDevice));
  CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  for (int i = 0; i < 10; ++i) {
    product();
    CHECK(cublasDdot(blas, n, p, 1, q, 1, s + CURVATURE));
    next_alpha<<<1, 1, 0, stream>>>(s);
    CHECK(cublasDaxpy(blas, n, s + ALPHA, p, 1, x, 1) || cublasDaxpy(blas, n, s + MINUS_ALPHA, q, 1, r, 1));
    CHECK(cublasDdot(blas, n, r, 1, r, 1, s + NEXT_RHO));
    next_beta<<<1, 1, 0, stream>>>(s);
    CHECK(cublasDgeam(blas, CUBLAS_OP_N, CUBLAS_OP_N, n, 1, s + BETA, p, n, s + ONE, r, n, p, n));
  }
  cudaGraph_t graph;
  cudaGraphExec_t ten_iterations;
  CHECK(cudaStreamEndCapture(stream, &graph) || cudaGraphInstantiate(&ten_iterations, graph));
  return microseconds(2, [&] { CHECK(cudaGraphLaunch(ten_iterations, stream)); }) / 10;
}

int main(int argc, char **argv) {
  std::FILE *file = argc >= 2 ? std::fopen(argv[1], "rb") : nullptr;
  CHECK(!file);
  const auto counts = read<int>(file, 3);
  const int n = counts[0], entries = counts[2];
  CHECK(counts[1] != n);
  int *row_start = upload(read<int>(file, n + 1)), *columns = upload(read<int>(file, entries));
  double *values = upload(read<double>(file, entries));
  std::vector<double> input(n);
  for (int i = 0; i < n; ++i) input[i] = i % 17;
  double *p = upload(input), *q = upload(input);

  cusparseHandle_t handle;
  cusparseDnVecDescr_t x, y;
  CHECK(cudaStreamCreate(&stream) || cusparseCreate(&handle) || cusparseSetStream(handle, stream));
  CHECK(cusparseCreateDnVec(&x, n, p, CUDA_R_64F) || cusparseCreateDnVec(&y, n, q, CUDA_R_64F));
  cusparseSpMatDescr_t a;
  CHECK(cusparseCreateCsr(&a, n, n, entries, row_start, columns, values, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I,
                          CUSPARSE_INDEX_BASE_ZERO, CUDA_R_64F));
  const double one = 1, zero = 0;
  const auto call = [&](auto function, auto last) {
    CHECK(function(handle, CUSPARSE_OPERATION_NON_TRANSPOSE, &one, a, x, &zero, y, CUDA_R_64F,
                   CUSPARSE_SPMV_ALG_DEFAULT, last));
  };
  size_t bytes;
  call(cusparseSpMV_bufferSize, &bytes);
  void *scratch = upload(std::vector<char>(bytes + 1));
  call(cusparseSpMV_preprocess, scratch);
  const auto product = [&] { call(cusparseSpMV, scratch); };
  std::printf("multiply\tcuSPARSE\t%e\n", 1e-6 * microseconds(20, product));
  std::printf("cg\tcuSPARSE and cuBLAS\t%e\n", 1e-6 * time_cg(n, p, q, product));
}
