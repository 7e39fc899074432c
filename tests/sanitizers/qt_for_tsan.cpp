// Lets ThreadSanitizer run with Debian's Qt, which is not instrumented. The sanitizer cannot see Qt's locks, so each
// hand-over between threads that Qt guarantees is declared here, and nothing more: other sharing is still reported.
// The linker sends our calls of each NAME to __wrap_NAME.

#include <QDeadlineTimer>
#include <QThread>
#include <QThreadPool>

#include <array>
#include <functional>
#include <memory>

#define WRAPPER_OF(name) __asm__("__wrap_" name)
#define ORIGINAL_OF(name) __asm__("__real_" name)

namespace tw::testing {

using Job = std::function<void()>;
using Slot = QtPrivate::QSlotObjectBase;

/// All that a thread did before it released a token happens before what another does after it acquires that token.
void release(const void* token) __asm__("__tsan_release");
void acquire(const void* token) __asm__("__tsan_acquire");

void qtStartJob(QThreadPool* pool, Job job, int priority) ORIGINAL_OF(START_JOB);
void startJob(QThreadPool* pool, Job job, int priority) WRAPPER_OF(START_JOB);
void startJob(QThreadPool* pool, Job job, int priority) {
    auto* handedOver = new Job(std::move(job));
    release(handedOver);
    const auto run = [pool, handedOver] {
        acquire(handedOver);
        (*handedOver)();
        delete handedOver;
        release(pool);
    };
    qtStartJob(pool, run, priority);
}

bool qtAwaitJobs(QThreadPool* pool, int milliseconds) ORIGINAL_OF(AWAIT_JOBS);
bool awaitJobs(QThreadPool* pool, int milliseconds) WRAPPER_OF(AWAIT_JOBS);
bool awaitJobs(QThreadPool* pool, int milliseconds) {
    const bool done = qtAwaitJobs(pool, milliseconds);
    if (done) {
        acquire(pool);
    }
    return done;
}

void qtStartThread(QThread* thread, QThread::Priority priority) ORIGINAL_OF(START_THREAD);
void startThread(QThread* thread, QThread::Priority priority) WRAPPER_OF(START_THREAD);
void startThread(QThread* thread, QThread::Priority priority) {
    QObject::connect(thread, &QThread::finished, [thread] { release(thread); });
    qtStartThread(thread, priority);
}

bool qtAwaitThread(QThread* thread, QDeadlineTimer deadline) ORIGINAL_OF(AWAIT_THREAD);
bool awaitThread(QThread* thread, QDeadlineTimer deadline) WRAPPER_OF(AWAIT_THREAD);
bool awaitThread(QThread* thread, QDeadlineTimer deadline) {
    const bool ended = qtAwaitThread(thread, deadline);
    if (ended) {
        acquire(thread);
    }
    return ended;
}

bool qtInvoke(QObject* receiver, Slot* slot, Qt::ConnectionType type, void* result) ORIGINAL_OF(INVOKE);
bool invoke(QObject* receiver, Slot* slot, Qt::ConnectionType type, void* result) WRAPPER_OF(INVOKE);
bool invoke(QObject* receiver, Slot* slot, Qt::ConnectionType type, void* result) {
    // Either thread may be the last to hold the slot.
    const auto destroy = [](Slot* spent) {
        acquire(spent);
        spent->destroyIfLastRef();
    };
    auto call = [receiver, result, held = std::unique_ptr<Slot, decltype(destroy)>(slot, destroy)] {
        acquire(held.get());
        std::array arguments{result};
        held->call(receiver, arguments.data());
        release(held.get());
    };
    release(slot);
    using CallSlot = QtPrivate::QFunctorSlotObjectWithNoArgs<decltype(call), void>;
    return qtInvoke(receiver, new CallSlot(std::move(call)), type, nullptr);
}

using ChildEntry = int (*)(void*);
int sanitizersClone(ChildEntry entry, void* stack, int flags, void* argument, ...) __asm__("__interceptor_clone");

/// QProcess lends its memory to the child, as vfork does. The sanitizer can only follow a child that has a copy.
int cloneWithOwnMemory(ChildEntry entry, void* stack, int flags, void* argument, int* childDescriptor) __asm__("clone");
int cloneWithOwnMemory(ChildEntry entry, void* stack, int flags, void* argument, int* childDescriptor) {
    constexpr int sharesMemory = 0x100; // CLONE_VM
    return sanitizersClone(entry, stack, flags & ~sharesMemory, argument, childDescriptor, nullptr, nullptr);
}

} // namespace tw::testing
