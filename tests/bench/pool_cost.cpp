// What the worker pool adds to a job, beside a bare QProcess round trip with an echoing child.

#include "engine/base/platform/clock.h"
#include "engine/base/platform/host.h"
#include "engine/trial/messages/serve.h"
#include "engine/workers/worker_pool.h"

#include <QCoreApplication>
#include <QEventLoop>
#include <QProcess>

#include <algorithm>
#include <array>
#include <cstdio>

namespace {

constexpr int jobsPerRound = 5000;
constexpr int rounds = 15;
constexpr std::size_t jobBytes = 200;

int echoBare() {
    std::array<char, jobBytes> job{};
    while (std::fread(job.data(), job.size(), 1, stdin) == 1) {
        std::fwrite(job.data(), job.size(), 1, stdout);
        std::fflush(stdout);
    }
    return 0;
}

/// Each job is sent when the last has come back, so nothing overlaps. Gives microseconds a job.
double timeRound(const std::function<void(const std::function<void()>& done)>& send) {
    QEventLoop loop;
    int left = jobsPerRound;
    const std::function<void()> done = [&] { --left == 0 ? loop.quit() : send(done); };
    const double start = tw::awakeSeconds();
    send(done);
    loop.exec();
    return (tw::awakeSeconds() - start) / jobsPerRound * 1e6;
}

void report(const char* name, std::vector<double> microseconds) {
    std::ranges::sort(microseconds);
    std::printf("%-28s %6.1f %8.1f\n", name, microseconds.front(), microseconds[microseconds.size() / 2]);
}

} // namespace

int main(int argc, char** argv) {
    if (argc > 1) {
        return std::string_view(argv[1]) == "bare"
                   ? echoBare()
                   : tw::serveJobs([](std::string_view job) { return std::string(job); });
    }
    const QCoreApplication application(argc, argv);
    const std::string job(jobBytes, 'x');

    QProcess bare;
    const std::function<void()>* bareDone = nullptr;
    QObject::connect(&bare, &QProcess::readyReadStandardOutput, [&] {
        if (bare.bytesAvailable() == jobBytes) {
            bare.readAll();
            (*bareDone)();
        }
    });
    bare.start(QCoreApplication::applicationFilePath(), {"bare"});
    tw::WorkerPool pool({{tw::executablePath(), {"worker"}}},
                        [](const tw::WorkError& error) { qFatal("%s", error.what()); });

    std::vector<double> bareTimes, poolTimes, differences;
    for (int round = 0; round < rounds; ++round) {
        bareTimes.push_back(timeRound([&](const std::function<void()>& done) {
            bareDone = &done;
            bare.write(job.data(), jobBytes);
        }));
        poolTimes.push_back(timeRound([&](const std::function<void()>& done) {
            pool.submit(job, 10, [&](const tw::JobResult& result) {
                if (result.reply != job) {
                    qFatal("A job failed.");
                }
                done();
            });
        }));
        differences.push_back(poolTimes.back() - bareTimes.back());
    }
    bare.closeWriteChannel();
    bare.waitForFinished();

    std::printf("%-28s %6s %8s\n", "Microseconds a job", "best", "median");
    report("Bare QProcess round trip", bareTimes);
    report("Round trip through the pool", poolTimes);
    std::ranges::sort(differences);
    std::printf("The pool adds %.1f (median of the rounds' differences).\n", differences[rounds / 2]);
}
