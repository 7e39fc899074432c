#include "tests/bench/peers/contest.h"

#include "engine/base/text.h"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <csignal>
#include <cstdio>
#include <filesystem>
#include <sched.h>
#include <span>
#include <stdexcept>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

extern "C" void omp_set_num_threads(int count);
extern "C" void openblas_set_num_threads(int count);

namespace tw::bench {
namespace {

using Clock = std::chrono::steady_clock;

constexpr double warmUpSeconds = 0.002;
constexpr double roundSeconds = 0.004;
constexpr int leastRounds = 5;
constexpr float tolerance = 1e-4F;

double secondsSince(Clock::time_point start) {
    return std::chrono::duration<double>(Clock::now() - start).count();
}

/// Zeroed memory that a child's writes show in.
template <typename T>
std::shared_ptr<T> sharedWithChildren(std::size_t count = 1) {
    void* memory = mmap(nullptr, count * sizeof(T), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED) {
        throw std::bad_alloc();
    }
    return {static_cast<T*>(memory), [count](T* values) { munmap(values, count * sizeof(T)); }};
}

/// The last of the cores that we may use: the first ones serve most interrupts.
std::vector<int> chooseCores(int count) {
    cpu_set_t allowed;
    sched_getaffinity(0, sizeof allowed, &allowed);
    std::vector<int> cores;
    for (int core = CPU_SETSIZE - 1; core >= 0 && std::ssize(cores) < count; --core) {
        if (CPU_ISSET(core, &allowed)) {
            cores.push_back(core);
        }
    }
    if (std::ssize(cores) < count) {
        throw std::runtime_error(concat(count, " threads need as many cores; there are ", cores.size()));
    }
    return cores;
}

/// The calling thread gets the first core, and whatever threads a library has started get the others.
void pinThreads(const std::vector<int>& cores) {
    std::size_t others = 0;
    for (const auto& entry : std::filesystem::directory_iterator("/proc/self/task")) {
        const pid_t thread = std::stoi(entry.path().filename());
        const bool first = thread == getpid() || cores.size() == 1;
        cpu_set_t one;
        CPU_ZERO(&one);
        CPU_SET(cores[first ? 0 : 1 + others++ % (cores.size() - 1)], &one);
        sched_setaffinity(thread, sizeof one, &one);
    }
}

void compare(const float* actual, std::span<const float> expected) {
    const float limit = tolerance * std::abs(std::ranges::max(expected, {}, [](float x) { return std::abs(x); }));
    for (std::size_t i = 0; i < expected.size(); ++i) {
        if (!(std::abs(actual[i] - expected[i]) <= limit)) {
            throw std::runtime_error(concat("wrong output: element ", i, " is ", actual[i], ", not ", expected[i]));
        }
    }
}

double timeOneRound(const Kernel& kernel) {
    int calls = 0;
    const auto warmUp = Clock::now();
    do {
        kernel.run();
        ++calls;
    } while (secondsSince(warmUp) < warmUpSeconds);
    calls = static_cast<int>(std::ceil(calls * roundSeconds / secondsSince(warmUp)));
    const auto start = Clock::now();
    for (int call = 0; call < calls; ++call) {
        kernel.run();
    }
    return secondsSince(start) / calls;
}

struct Report {
    double seconds;
    double flop;
    char detail[100];
    char failure[400];
};

/// A side in its process. It stops itself, and with that all its threads, when it is ready and after each round.
class Contestant {
public:
    Contestant(const Side& side, const std::function<Kernel()>& prepare) : side_(side), process_(fork()) {
        if (process_ < 0) {
            throw std::runtime_error("cannot start a process");
        }
        if (process_ == 0) {
            compete(prepare);
        }
        awaitStop();
    }
    Contestant(const Contestant&) = delete;
    Contestant& operator=(const Contestant&) = delete;

    ~Contestant() {
        if (alive_) {
            kill(process_, SIGKILL);
            waitpid(process_, nullptr, 0);
        }
    }

    void takeTurn() {
        if (alive_) {
            kill(process_, SIGCONT);
            awaitStop();
            rounds_.push_back(report_->seconds);
        }
    }

    Score score(double operatorFlop) {
        if (!alive_) {
            return {.side = &side_, .failure = report_->failure[0] != 0 ? report_->failure : "it crashed"};
        }
        const double flop = report_->flop > 0 ? report_->flop : operatorFlop;
        std::ranges::sort(rounds_);
        return {&side_, report_->detail, rounds_.front(), flop / rounds_.front() / 1e9, rounds_[rounds_.size() / 2]};
    }

private:
    [[noreturn]] void compete(const std::function<Kernel()>& prepare) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        try {
            const Kernel kernel = prepare();
            std::snprintf(report_->detail, sizeof report_->detail, "%s", kernel.detail.c_str());
            report_->flop = kernel.flop;
            while (raise(SIGSTOP) == 0) {
                report_->seconds = timeOneRound(kernel);
            }
        } catch (const std::exception& error) {
            std::snprintf(report_->failure, sizeof report_->failure, "%s", error.what());
        }
        _exit(1);
    }

    void awaitStop() {
        int status = 0;
        alive_ = waitpid(process_, &status, WUNTRACED) == process_ && WIFSTOPPED(status);
    }

    const Side& side_;
    std::shared_ptr<Report> report_ = sharedWithChildren<Report>();
    pid_t process_;
    bool alive_ = false;
    std::vector<double> rounds_;
};

} // namespace

std::vector<Score> holdContest(const Problem& problem, const std::vector<Side>& sides, double seconds) {
    const std::vector<int> cores = chooseCores(problem.threads);
    const auto expected = sharedWithChildren<float>(problem.outputElements);
    openblas_set_num_threads(problem.threads);
    omp_set_num_threads(problem.threads);

    std::vector<std::unique_ptr<Contestant>> contestants;
    contestants.reserve(sides.size());
    for (const Side& side : sides) {
        contestants.push_back(std::make_unique<Contestant>(side, [&] {
            Kernel kernel = side.prepare();
            kernel.run();
            if (&side == &sides.front()) {
                std::copy_n(kernel.output().get(), problem.outputElements, expected.get());
            } else if (kernel.output) {
                compare(kernel.output().get(), {expected.get(), problem.outputElements});
            }
            pinThreads(cores);
            return kernel;
        }));
    }

    const auto start = Clock::now();
    for (int round = 0; round < leastRounds || secondsSince(start) < seconds; ++round) {
        for (const auto& contestant : contestants) {
            contestant->takeTurn();
        }
    }
    std::vector<Score> scores;
    scores.reserve(sides.size());
    for (const auto& contestant : contestants) {
        scores.push_back(contestant->score(static_cast<double>(flopOf(problem.op))));
    }
    return scores;
}

} // namespace tw::bench
