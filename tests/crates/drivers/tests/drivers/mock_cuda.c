// A stand-in for libcuda, which lets the hip back end's host code run where there is no GPU.
// Its memory is the host's, and it runs no kernel: any launch is a fault. Like the real driver, it
// refuses calls from a thread that has no context, and everything after a fault.
#include <malloc.h>
#include <stdlib.h>
#include <string.h>

enum { OUT_OF_MEMORY = 2, INVALID_CONTEXT = 201, ILLEGAL_ADDRESS = 700, MEMORY = 200000000 };

static _Thread_local void *context;
static _Atomic int fault;
// The pool keeps what is freed, and can use it again only after a trim.
static _Atomic size_t reserved, used;

#define ANYWHERE(name, parameters, ...) int name parameters { __VA_ARGS__; return 0; }
#define IN_CONTEXT(name, parameters, ...) \
    ANYWHERE(name, parameters, if (!context) return INVALID_CONTEXT; if (fault) return fault; __VA_ARGS__)
#define IDLE(name) IN_CONTEXT(name, (void))
#define MAKES_HANDLE(name) IN_CONTEXT(name, (void **made), *made = &context)
#define COPIES(name) IN_CONTEXT(name, (void *to, void *from, size_t bytes), memcpy(to, from, bytes))

ANYWHERE(cuInit, (void))
ANYWHERE(cuDriverGetVersion, (int *version), *version = atoi(getenv("MOCK_CUDA_VERSION")))
ANYWHERE(cuDeviceGetCount, (int *count), *count = 1)
ANYWHERE(cuDeviceGet, (int *device), *device = 0)
ANYWHERE(cuDeviceGetName, (char *name), strcpy(name, "mock"))
ANYWHERE(cuDeviceGetAttribute, (int *value, int which), *value = which == 75 ? 9 : which == 76 ? 0 : 1024)
ANYWHERE(cuDeviceTotalMem_v2, (size_t *bytes), *bytes = MEMORY)
ANYWHERE(cuDevicePrimaryCtxRetain, (void **made), *made = &fault)
ANYWHERE(cuDevicePrimaryCtxRelease_v2, (void))
ANYWHERE(cuCtxGetCurrent, (void **current), *current = context)
ANYWHERE(cuCtxSetCurrent, (void *current), context = current)
ANYWHERE(cuGetErrorName, (void))
ANYWHERE(cuGetErrorString, (void))
// NVRTC asks any libcuda that it finds for this.
ANYWHERE(cuGetExportTable, (void), return INVALID_CONTEXT)

IN_CONTEXT(cuMemAllocFromPoolAsync, (void **made, size_t bytes), {
    if (reserved + bytes > MEMORY) return OUT_OF_MEMORY;
    size_t taken = malloc_usable_size(*made = malloc(bytes));
    reserved += taken, used += taken;
})
IN_CONTEXT(cuMemFreeAsync, (void *block), used -= malloc_usable_size(block), free(block))
IN_CONTEXT(cuMemPoolTrimTo, (void), reserved = used)
IN_CONTEXT(cuMemPoolGetAttribute, (void *pool, int which, size_t *bytes), *bytes = which == 5 ? reserved : used)
IN_CONTEXT(cuMemGetInfo_v2, (size_t *left), *left = reserved < MEMORY ? MEMORY - reserved : 0)
IN_CONTEXT(cuMemHostAlloc, (void **made, size_t bytes), *made = malloc(bytes))
IN_CONTEXT(cuMemFreeHost, (void *block), free(block))
IN_CONTEXT(cuMemsetD8Async, (void *to, char byte, size_t bytes), memset(to, byte, bytes))
IN_CONTEXT(cuFuncGetAttribute, (int *value, int which), *value = which == 0 ? 1024 : 0)
IN_CONTEXT(cuLaunchKernel, (void), fault = ILLEGAL_ADDRESS)

COPIES(cuMemcpyHtoDAsync_v2) COPIES(cuMemcpyDtoHAsync_v2) COPIES(cuMemcpyDtoDAsync_v2)

MAKES_HANDLE(cuStreamCreate) MAKES_HANDLE(cuMemPoolCreate) MAKES_HANDLE(cuEventCreate)
MAKES_HANDLE(cuModuleLoadData) MAKES_HANDLE(cuModuleGetFunction)

IDLE(cuCtxGetDevice) IDLE(cuStreamDestroy_v2) IDLE(cuStreamSynchronize) IDLE(cuStreamGetCtx)
IDLE(cuMemAlloc_v2) IDLE(cuMemFree_v2) IDLE(cuMemGetAddressRange_v2) IDLE(cuMemPoolDestroy)
IDLE(cuMemPoolSetAttribute) IDLE(cuModuleUnload) IDLE(cuFuncSetAttribute)
IDLE(cuStreamBeginCapture_v2) IDLE(cuStreamEndCapture) IDLE(cuGraphDestroy)
IDLE(cuGraphInstantiateWithFlags) IDLE(cuGraphLaunch) IDLE(cuGraphExecDestroy)
IDLE(cuEventRecord) IDLE(cuEventSynchronize) IDLE(cuEventElapsedTime) IDLE(cuEventDestroy_v2)
