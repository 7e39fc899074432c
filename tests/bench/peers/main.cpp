// Times exported libraries, or trials' modules, beside oneDNN, OpenBLAS and the FMA peak. Linux only.
// It reads the operator's shape with the engine, but reaches the kernels through their C interface alone.
#include "tests/bench/peers/contest.h"

#include <CLI/CLI.hpp>
#include <cblas.h>
#include <cstdio>
#include <cstdlib>
#include <dnnl.h>
#include <unistd.h>

namespace {

using namespace tw::bench;

/// OpenBLAS has read these before main starts, so only a fresh start is free of them.
void restartWithoutOpenBlasOverrides(char** argv) {
    if (std::getenv("OPENBLAS_CORETYPE") != nullptr || std::getenv("OPENBLAS_L2_SIZE") != nullptr) {
        unsetenv("OPENBLAS_CORETYPE");
        unsetenv("OPENBLAS_L2_SIZE");
        execv("/proc/self/exe", argv);
        throw std::runtime_error("unset OPENBLAS_CORETYPE and OPENBLAS_L2_SIZE");
    }
}

bool isPeer(const Score& score) {
    return score.side->maker == "oneDNN" || score.side->maker == "OpenBLAS";
}

void print(const std::vector<Score>& scores) {
    double bestPeer = 0;
    for (const Score& score : scores) {
        bestPeer = std::max(bestPeer, isPeer(score) ? score.gflops : 0);
    }
    const dnnl_version_t* version = dnnl_version();
    std::printf("oneDNN %d.%d.%d; %s\n\n", version->major, version->minor, version->patch, openblas_get_config());
    std::printf("| Maker      | %-28s | Microseconds |  GFLOPS | To best peer | Median round | Note |\n", "Variant");
    std::printf("| --- | --- | ---: | ---: | ---: | ---: | --- |\n");
    for (const Score& score : scores) {
        std::printf("| %-10s | %-28s | ", score.side->maker.c_str(), score.side->variant.c_str());
        if (score.failure.empty()) {
            std::printf("%12.3f | %7.2f | %12.3f | %12.3f | %s |\n", score.seconds * 1e6, score.gflops,
                        score.gflops / bestPeer, score.medianSeconds * 1e6, score.detail.c_str());
        } else {
            std::printf("| | | | %s |\n", score.failure.c_str());
        }
    }
}

int compareWithPeers(int argc, char** argv) {
    std::string spec;
    std::vector<std::string> libraries;
    int threads = 1;
    double seconds = 1;
    bool onePeer = false;
    bool coldWeights = false;
    CLI::App app("Times kernels beside oneDNN, OpenBLAS and the FMA peak.");
    app.add_option("spec", spec, "An operator, such as dense:m=128,n=768,k=768")->required();
    app.add_option("libraries", libraries, "Exported libraries or modules, each as [LABEL=]PATH:SYMBOL");
    app.add_option("--threads", threads, "For every side")->check(CLI::PositiveNumber);
    app.add_option("--seconds", seconds, "How long to time, over all sides");
    app.add_flag("--one-peer", onePeer, "Keep only the peer that outputs are checked against");
    app.add_flag("--cold-weights", coldWeights, "Time the libraries, but not the peers, as layers of a model");
    CLI11_PARSE(app, argc, argv);

    const Problem problem(tw::parseOperator(spec), threads);
    std::vector<Side> sides = oneDnnSides(problem);
    std::ranges::move(sgemmSides(problem), std::back_inserter(sides));
    if (onePeer) {
        sides.resize(1);
    }
    sides.push_back(fmaPeakSide(threads));
    for (const std::string& library : libraries) {
        sides.push_back(librarySide(problem, library, coldWeights));
    }
    const std::vector<Score> scores = holdContest(problem, sides, seconds);
    print(scores);
    return std::ranges::all_of(scores, [](const Score& score) { return score.failure.empty(); }) ? 0 : 1;
}

} // namespace

int main(int argc, char** argv) {
    try {
        restartWithoutOpenBlasOverrides(argv);
        return compareWithPeers(argc, argv);
    } catch (const std::exception& error) {
        std::fprintf(stderr, "%s\n", error.what());
        return 2;
    }
}
