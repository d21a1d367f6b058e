// How the work-items of a group take turns on one thread, each on a stack of its own.

#if KS_OWN_TURNS

// Each work-item jumps straight to the next. With no call or return on the way, the CPU predicts
// every branch, which it cannot do on the way through the runtime's coroutines.

struct ks_context {
    void *code, *stack, *frame;
};

struct ks_ring;

// Lies at the top of its work-item's stack.
struct alignas(16) ks_turn : ks_context, ks_worker {
    ks_ring *ring;
    ks_turn *next;
    size_t group;
};

struct ks_ring : ks_context {
    ks_runner runner;
    const ks_launch *launch;
    ks_turn *first;
    // The group that is running, the end of the range, and the work-items in a group and in this one still.
    size_t group, end, size, left;
};

// Stores where to go on in `from`, and goes on from `to`. It leaves both as a function's arguments.
KS_INLINE void ks_switch(ks_context *from, ks_context *to) {
    __asm__ volatile(
        "lea 1f(%%rip), %%rax\n\tmov %%rax, (%0)\n\tmov %%rsp, 8(%0)\n\tmov %%rbp, 16(%0)\n\t"
        "mov 8(%1), %%rsp\n\tmov 16(%1), %%rbp\n\tjmp *(%1)\n1:"
        : "+D"(from), "+S"(to)
        :
        : "rax", "rbx", "rcx", "rdx", "r8", "r9", "r10", "r11", "r12", "r13", "r14", "r15", "xmm0", "xmm1",
          "xmm2", "xmm3", "xmm4", "xmm5", "xmm6", "xmm7", "xmm8", "xmm9", "xmm10", "xmm11", "xmm12", "xmm13",
          "xmm14", "xmm15", "cc", "memory");
}

// A work-item that has finished the group holds no barrier up, and waits for the next group.
KS_INLINE void ks_yield(const ks_worker *self, uint event, const void *) {
    ks_turn *const own = (ks_turn *)self;
    ks_ring *const ring = own->ring;
    ks_context *to;
    if (event == KS_GROUP_DONE && (++own->group, --ring->left == 0)) {
        ring->left = ring->size;
        to = ++ring->group == ring->end ? (ks_context *)ring : ring->first;
    } else {
        ks_turn *next = own->next;
        while (next->group != ring->group) next = next->next;
        to = next;
    }
    ks_switch(own, to);
}

// The bottom of a work-item's stack. Nothing resumes it after its last group.
static void ks_start_turn(ks_context *, ks_context *context) {
    ks_turn *const own = (ks_turn *)context;
    own->ring->runner(own->ring->launch, own, own->group, own->ring->end);
    ks_yield(own, KS_GROUP_DONE, nullptr);
}

// Runs the groups, with `runner` playing each work-item on one of the worker's stacks.
__attribute__((noinline)) static void ks_run_ring(ks_runner runner, const ks_launch *launch,
                                                  const ks_worker *worker, size_t first, size_t end) {
    const ks_triple group = launch->group;
    const size_t size = group.x * group.y * group.z;
    const auto turn = [=](size_t index) { return (ks_turn *)worker->stacks[index] - 1; };
    ks_ring ring = {{}, runner, launch, turn(0), first, end, size, size};
    ks_worker item = *worker;
    item.stacks = nullptr;
    for (size_t index = 0; index < size; ++index) {
        // The stack is aligned as after a call, whose return address ends a backtrace.
        void **const stack = (void **)turn(index) - 1;
        *stack = nullptr;
        *turn(index) = {{(void *)ks_start_turn, stack, nullptr}, item, &ring, turn(index + 1 < size ? index + 1 : 0), first};
        if (++item.item.x < group.x) continue;
        item.item.x = 0;
        if (++item.item.y == group.y) item.item.y = 0, ++item.item.z;
    }
    ks_switch(&ring, ring.first);
}

#else

KS_INLINE void ks_yield(const ks_worker *self, uint event, const void *place) {
    self->suspend(self->context, event, place);
}

#endif

// Lets the other work-items of the group run, and then becomes this one again.
KS_INLINE void ks_wait(uint event, const void *place) {
    const ks_worker *const self = ks_self;
    const size_t x = ks_global_id.x, y = ks_global_id.y, z = ks_global_id.z;
    ks_yield(self, event, place);
    ks_self = self;
    ks_global_id.x = x, ks_global_id.y = y, ks_global_id.z = z;
    ks_local_id.x = self->item.x, ks_local_id.y = self->item.y, ks_local_id.z = self->item.z;
}

#if KS_CHECKED
// The return address tells one barrier from another.
KS_UNCHECKED __attribute__((noinline, unused)) static void barrier(uint) {
    if (!ks_alone) ks_wait(KS_AT_BARRIER, __builtin_return_address(0));
}
#else
// Without KS_BARRIERS, only functions that the kernel does not call can name it.
KS_INLINE void barrier(uint) {
    if (ks_alone) return;
    if (!KS_BARRIERS) __builtin_trap();
    ks_wait(KS_AT_BARRIER, nullptr);
}
#endif
