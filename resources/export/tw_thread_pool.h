/* A small thread pool for libraries exported by Tunewright. C99 or C++, on POSIX (link with -pthread) or Windows.
 * This file is yours to use, change and distribute, without conditions.
 *
 *     tw_threads* threads = tw_thread_pool_create(4);    // the caller and three workers
 *     NAME_run(inputs, outputs, packed, scratch, threads);
 *     tw_thread_pool_destroy(threads);
 *
 * Thread i always takes job i, so that it finds that job's data in its own cache on the next call; the caller is
 * thread 0. Further jobs go to whichever thread is free. Any number of callers may share a pool: one that finds it
 * busy runs its jobs by itself.
 */
#ifndef TW_THREAD_POOL_H
#define TW_THREAD_POOL_H

#include <stdint.h>
#include <stdlib.h>

#ifdef _WIN32
#ifdef NOMINMAX
#include <windows.h>
#else
#define NOMINMAX
#include <windows.h>
#undef NOMINMAX
#endif
#else
#include <pthread.h>
#include <sched.h>
#endif

/* How often an idle worker looks for work before it sleeps. The default is about half a millisecond. */
#ifndef TW_THREAD_POOL_SPINS
#define TW_THREAD_POOL_SPINS 20000
#endif

#ifdef __cplusplus
extern "C" {
#endif

#ifndef TW_THREADS_DEFINED
#define TW_THREADS_DEFINED
typedef struct tw_threads {
    int count;
    void* pool;
    void (*run)(void* pool, int jobs, void (*job)(void* arg, int index), void* arg);
} tw_threads;
#endif

/* A pool of `count` threads, the caller included. NULL if the system refuses; kernels accept that too. */
static inline tw_threads* tw_thread_pool_create(int count);

/* The same, but each worker (1 to count - 1) first calls `on_start`, to set its core or its priority, say.
 * All those calls have ended when this returns. */
static inline tw_threads* tw_thread_pool_create_with(int count, void (*on_start)(void* context, int thread),
                                                     void* context);

/* No call may be using the pool. NULL is allowed. */
static inline void tw_thread_pool_destroy(tw_threads* threads);

/* All that follows is private. */

#if defined(__GNUC__) || defined(__clang__)
#define TW_POOL_LOAD(word) __atomic_load_n(word, __ATOMIC_ACQUIRE)
#define TW_POOL_STORE(word, value) __atomic_store_n(word, value, __ATOMIC_RELEASE)
#define TW_POOL_EXCHANGE(word, value) __atomic_exchange_n(word, value, __ATOMIC_ACQ_REL)
#define TW_POOL_INCREMENT(word) __atomic_add_fetch(word, 1, __ATOMIC_RELAXED)
#define TW_POOL_REPLACE(word, from, to) __sync_bool_compare_and_swap(word, from, to)
#if defined(__x86_64__) || defined(__i386__)
#define TW_POOL_PAUSE() __builtin_ia32_pause()
#elif defined(__aarch64__)
#define TW_POOL_PAUSE() __asm__ __volatile__("isb")
#else
#define TW_POOL_PAUSE() ((void)0)
#endif
#else
#define TW_POOL_LOAD(word) ReadAcquire(word)
#define TW_POOL_STORE(word, value) WriteRelease(word, value)
#define TW_POOL_EXCHANGE(word, value) InterlockedExchange(word, value)
#define TW_POOL_INCREMENT(word) InterlockedIncrement(word)
#define TW_POOL_REPLACE(word, from, to) (InterlockedCompareExchange(word, to, from) == (from))
#define TW_POOL_PAUSE() YieldProcessor()
#endif

#ifdef _WIN32
typedef HANDLE tw_pool_thread;
typedef SRWLOCK tw_pool_mutex;
typedef CONDITION_VARIABLE tw_pool_condition;
#define TW_POOL_THREAD_RESULT DWORD WINAPI
#define TW_POOL_START(thread, main, arg) ((*(thread) = CreateThread(NULL, 0, main, arg, 0, NULL)) != NULL)
#define TW_POOL_JOIN(thread) (WaitForSingleObject(thread, INFINITE), CloseHandle(thread))
#define TW_POOL_YIELD() SwitchToThread()
#define TW_POOL_OPEN(mutex, condition) (InitializeSRWLock(mutex), InitializeConditionVariable(condition))
#define TW_POOL_CLOSE(mutex, condition) ((void)0)
#define TW_POOL_LOCK(mutex) AcquireSRWLockExclusive(mutex)
#define TW_POOL_UNLOCK(mutex) ReleaseSRWLockExclusive(mutex)
#define TW_POOL_SLEEP(condition, mutex) SleepConditionVariableSRW(condition, mutex, INFINITE, 0)
#define TW_POOL_WAKE(condition) WakeConditionVariable(condition)
#else
typedef pthread_t tw_pool_thread;
typedef pthread_mutex_t tw_pool_mutex;
typedef pthread_cond_t tw_pool_condition;
#define TW_POOL_THREAD_RESULT void*
#define TW_POOL_START(thread, main, arg) (pthread_create(thread, NULL, main, arg) == 0)
#define TW_POOL_JOIN(thread) pthread_join(thread, NULL)
#define TW_POOL_YIELD() sched_yield()
#define TW_POOL_OPEN(mutex, condition) (pthread_mutex_init(mutex, NULL), pthread_cond_init(condition, NULL))
#define TW_POOL_CLOSE(mutex, condition) (pthread_cond_destroy(condition), pthread_mutex_destroy(mutex))
#define TW_POOL_LOCK(mutex) pthread_mutex_lock(mutex)
#define TW_POOL_UNLOCK(mutex) pthread_mutex_unlock(mutex)
#define TW_POOL_SLEEP(condition, mutex) pthread_cond_wait(condition, mutex)
#define TW_POOL_WAKE(condition) pthread_cond_signal(condition)
#endif

/* Words that different threads write lie this far apart. Apple's cache lines, and Intel's pairs of them, are 128. */
enum { TW_POOL_LINE = 128 };
enum { TW_POOL_IDLE, TW_POOL_WORKING, TW_POOL_ASLEEP, TW_POOL_STOPPING };

/* The state and the order share a cache line, so that a worker gets both in one transfer. */
typedef struct tw_pool_worker {
    volatile long state;
    void (*job)(void* arg, int index);
    void* arg;
    int jobs;
    int index;
    struct tw_pool* pool;
    tw_pool_thread thread;
    tw_pool_mutex mutex;
    tw_pool_condition wake;
} tw_pool_worker;

typedef struct tw_pool {
    tw_threads threads;
    void (*on_start)(void* context, int thread);
    void* context;
    char* workers;
    char gap_before_busy[TW_POOL_LINE];
    volatile long busy;
    char gap_before_last_job[TW_POOL_LINE];
    volatile long last_job;
    char gap_at_end[TW_POOL_LINE];
} tw_pool;

enum { TW_POOL_STRIDE = (sizeof(tw_pool_worker) + TW_POOL_LINE - 1) / TW_POOL_LINE * TW_POOL_LINE };

static inline tw_pool_worker* tw_pool_worker_at(const tw_pool* pool, int index) {
    return (tw_pool_worker*)(void*)(pool->workers + (size_t)(index - 1) * TW_POOL_STRIDE);
}

/* A long wait offers the core to others now and then: the thread that we wait for may need it. */
static inline void tw_pool_spin(unsigned spins) {
    if (spins % 1024 == 0) {
        TW_POOL_YIELD();
    } else {
        TW_POOL_PAUSE();
    }
}

static inline void tw_pool_work(tw_pool* pool, int thread, int jobs, void (*job)(void* arg, int index), void* arg) {
    job(arg, thread);
    if (jobs > pool->threads.count) {
        long index;
        while ((index = TW_POOL_INCREMENT(&pool->last_job)) < jobs) {
            job(arg, (int)index);
        }
    }
}

static inline void tw_pool_order(tw_pool_worker* worker, long state) {
    if (TW_POOL_EXCHANGE(&worker->state, state) == TW_POOL_ASLEEP) {
        /* Once we have held the mutex, the worker is inside its sleep or past it. */
        TW_POOL_LOCK(&worker->mutex);
        TW_POOL_UNLOCK(&worker->mutex);
        TW_POOL_WAKE(&worker->wake);
    }
}

static inline long tw_pool_await_order(tw_pool_worker* worker) {
    unsigned spins;
    long state;
    for (spins = 1; spins <= TW_THREAD_POOL_SPINS; ++spins) {
        if ((state = TW_POOL_LOAD(&worker->state)) != TW_POOL_IDLE) {
            return state;
        }
        tw_pool_spin(spins);
    }
    TW_POOL_LOCK(&worker->mutex);
    (void)TW_POOL_REPLACE(&worker->state, TW_POOL_IDLE, TW_POOL_ASLEEP);
    while ((state = TW_POOL_LOAD(&worker->state)) == TW_POOL_ASLEEP) {
        TW_POOL_SLEEP(&worker->wake, &worker->mutex);
    }
    TW_POOL_UNLOCK(&worker->mutex);
    return state;
}

static inline void tw_pool_await_worker(tw_pool_worker* worker) {
    unsigned spins = 0;
    while (TW_POOL_LOAD(&worker->state) == TW_POOL_WORKING) {
        tw_pool_spin(++spins);
    }
}

static inline TW_POOL_THREAD_RESULT tw_pool_worker_main(void* self) {
    tw_pool_worker* worker = (tw_pool_worker*)self;
    if (worker->pool->on_start) {
        worker->pool->on_start(worker->pool->context, worker->index);
    }
    TW_POOL_STORE(&worker->state, TW_POOL_IDLE);
    while (tw_pool_await_order(worker) == TW_POOL_WORKING) {
        tw_pool_work(worker->pool, worker->index, worker->jobs, worker->job, worker->arg);
        TW_POOL_STORE(&worker->state, TW_POOL_IDLE);
    }
    return 0;
}

static inline void tw_pool_run(void* self, int jobs, void (*job)(void* arg, int index), void* arg) {
    tw_pool* pool = (tw_pool*)self;
    const int threads = jobs < pool->threads.count ? jobs : pool->threads.count;
    int i;
    if (threads <= 1 || TW_POOL_EXCHANGE(&pool->busy, 1)) {
        for (i = 0; i < jobs; ++i) {
            job(arg, i);
        }
        return;
    }
    if (jobs > threads) {
        TW_POOL_STORE(&pool->last_job, threads - 1);
    }
    for (i = 1; i < threads; ++i) {
        tw_pool_worker* worker = tw_pool_worker_at(pool, i);
        worker->job = job;
        worker->arg = arg;
        worker->jobs = jobs;
        tw_pool_order(worker, TW_POOL_WORKING);
    }
    tw_pool_work(pool, 0, jobs, job, arg);
    for (i = 1; i < threads; ++i) {
        tw_pool_await_worker(tw_pool_worker_at(pool, i));
    }
    TW_POOL_STORE(&pool->busy, 0);
}

static inline tw_threads* tw_thread_pool_create_with(int count, void (*on_start)(void* context, int thread),
                                                     void* context) {
    const size_t workers = count > 1 ? (size_t)count - 1 : 0;
    tw_pool* pool = (tw_pool*)calloc(1, sizeof(tw_pool) + TW_POOL_LINE + workers * TW_POOL_STRIDE);
    if (!pool) {
        return NULL;
    }
    pool->threads.count = 1;
    pool->threads.pool = pool;
    pool->threads.run = tw_pool_run;
    pool->on_start = on_start;
    pool->context = context;
    pool->workers = (char*)(pool + 1) + TW_POOL_LINE - (uintptr_t)(pool + 1) % TW_POOL_LINE;
    while (pool->threads.count < count) {
        tw_pool_worker* worker = tw_pool_worker_at(pool, pool->threads.count);
        worker->state = TW_POOL_WORKING;
        worker->index = pool->threads.count;
        worker->pool = pool;
        TW_POOL_OPEN(&worker->mutex, &worker->wake);
        if (!TW_POOL_START(&worker->thread, tw_pool_worker_main, worker)) {
            TW_POOL_CLOSE(&worker->mutex, &worker->wake);
            tw_thread_pool_destroy(&pool->threads);
            return NULL;
        }
        tw_pool_await_worker(worker);
        ++pool->threads.count;
    }
    return &pool->threads;
}

static inline tw_threads* tw_thread_pool_create(int count) {
    return tw_thread_pool_create_with(count, NULL, NULL);
}

static inline void tw_thread_pool_destroy(tw_threads* threads) {
    int i;
    if (!threads) {
        return;
    }
    for (i = 1; i < threads->count; ++i) {
        tw_pool_worker* worker = tw_pool_worker_at((tw_pool*)threads->pool, i);
        tw_pool_order(worker, TW_POOL_STOPPING);
        TW_POOL_JOIN(worker->thread);
        TW_POOL_CLOSE(&worker->mutex, &worker->wake);
    }
    free(threads->pool);
}

#ifdef __cplusplus
}
#endif

#endif
