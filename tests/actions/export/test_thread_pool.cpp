#include "resources/export/tw_thread_pool.h"

#include <QTest>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <ctime>
#include <memory>
#include <set>
#include <thread>
#include <vector>

using namespace std::chrono_literals;

namespace {

using Pool = std::unique_ptr<tw_threads, decltype(&tw_thread_pool_destroy)>;

Pool poolOf(int count) {
    return {tw_thread_pool_create(count), tw_thread_pool_destroy};
}

template <typename Job>
void run(const Pool& pool, int jobs, Job job) {
    pool->run(pool->pool, jobs, [](void* self, int index) { (*static_cast<Job*>(self))(index); }, &job);
}

bool runsEachOnce(const Pool& pool, int jobs) {
    std::vector<int> runs(jobs);
    run(pool, jobs, [&runs](int index) { ++runs.at(index); });
    return std::ranges::count(runs, 1) == jobs;
}

} // namespace

class TestThreadPool : public QObject {
    Q_OBJECT

private slots:
    void runsEveryJobOnce() {
        for (const int count : {-1, 0, 1, 2, 3, 9}) {
            const Pool pool = poolOf(count);
            QCOMPARE(pool->count, std::max(count, 1));
            for (const int jobs : {0, 1, 2, 3, 9, 10, 1000, 2}) {
                QVERIFY(runsEachOnce(pool, jobs));
            }
        }
        tw_thread_pool_destroy(nullptr);
    }

    void givesJobIToThreadIAfterItsStartHook() {
        using Ids = std::vector<std::thread::id>;
        Ids started(4);
        const auto note = [](void* ids, int thread) {
            static_cast<Ids*>(ids)->at(thread) = std::this_thread::get_id();
        };
        const Pool pool(tw_thread_pool_create_with(4, note, &started), tw_thread_pool_destroy);
        QVERIFY(started[0] == std::thread::id());
        started[0] = std::this_thread::get_id();
        QCOMPARE(std::set(started.begin(), started.end()).size(), 4);
        for (int call = 0; call < 20; ++call) {
            Ids ran(4);
            pool->run(pool->pool, 4, note, &ran);
            QVERIFY(ran == started);
        }
    }

    void furtherJobsGoToWhicheverThreadIsFree() {
        const Pool pool = poolOf(2);
        for (const int slow : {0, 1}) {
            std::atomic<int> done = 0;
            int doneMeanwhile = 0;
            const auto deadline = std::chrono::steady_clock::now() + 60s;
            run(pool, 20, [&](int index) {
                while (index == slow && (doneMeanwhile = done) < 19 && std::chrono::steady_clock::now() < deadline) {
                    std::this_thread::yield();
                }
                ++done;
            });
            QCOMPARE(doneMeanwhile, 19);
        }
    }

    void idleWorkersSleepAndWakeAgain() {
        const Pool pool = poolOf(3);
        // Pauses on either side of the moment at which a worker gives up spinning.
        for (auto pause = 0us; pause < 2ms; pause += 20us) {
            std::this_thread::sleep_for(pause);
            QVERIFY(runsEachOnce(pool, 3));
        }
        const std::clock_t before = std::clock();
        std::this_thread::sleep_for(500ms);
#ifdef _WIN32
        QEXPECT_FAIL("", "Here clock() counts the time asleep too.", Continue);
#endif
        QVERIFY(std::clock() - before < CLOCKS_PER_SEC / 10);
        QVERIFY(runsEachOnce(pool, 3));
    }

    void callersMayShareAPoolAndNestCalls() {
        const Pool callers = poolOf(4), shared = poolOf(2);
        std::atomic<int> right = 0;
        run(callers, 4, [&](int) {
            for (int call = 0; call < 100; ++call) {
                run(shared, 3, [&](int index) { right += runsEachOnce(shared, 2 + index); });
            }
        });
        QCOMPARE(right.load(), 4 * 100 * 3);
    }
};

QTEST_APPLESS_MAIN(TestThreadPool)
#include "test_thread_pool.moc"
