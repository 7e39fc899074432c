// Replays fully measured spaces, and prints how near each tuner comes to their optima.

#include "engine/base/text.h"
#include "engine/interchange/tuning_log.h"
#include "engine/search/replay.h"
#include "engine/search/tuner.h"

#include <QCommandLineParser>
#include <QCoreApplication>
#include <QDir>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <ctime>

namespace {

constexpr std::array<int, 2> budgets{50, 100};

struct NamedSpace {
    std::string name;
    tw::Replay replay;
};

struct Settings {
    int firstSeed = 0;
    int seeds = 0;
    int batch = 0;
};

/// A mean over seeds, and the variance of that mean.
struct Estimate {
    double mean = 0;
    double variance = 0;
};

Estimate estimateOf(const std::vector<double>& values) {
    const auto count = static_cast<double>(values.size());
    Estimate estimate;
    for (const double value : values) {
        estimate.mean += value / count;
    }
    for (const double value : values) {
        estimate.variance += std::pow(value - estimate.mean, 2) / count / std::max(count - 1, 1.0);
    }
    return estimate;
}

double fractionOfOptimum(const tw::Replay& replay, const std::vector<tw::Trial>& trials, std::size_t budget) {
    double best = HUGE_VAL;
    for (std::size_t index = 0; index < std::min(budget, trials.size()); ++index) {
        best = std::min(best, trials[index].seconds.value_or(HUGE_VAL));
    }
    return replay.optimum().value_or(0) / best;
}

void report(const std::string& tuner, const std::vector<NamedSpace>& spaces, const Settings& settings) {
    const auto spaceCount = static_cast<double>(spaces.size());
    const std::clock_t start = std::clock();
    std::array<Estimate, budgets.size()> overall;
    std::printf("\n%-40s %9d %9d\n", tuner.c_str(), budgets[0], budgets[1]);
    for (const auto& [name, replay] : spaces) {
        std::array<std::vector<double>, budgets.size()> fractions;
        for (int seed = settings.firstSeed; seed < settings.firstSeed + settings.seeds; ++seed) {
            const std::vector<tw::Trial> trials = replay.run(tuner, budgets.back(), seed, settings.batch);
            for (std::size_t budget = 0; budget < budgets.size(); ++budget) {
                fractions[budget].push_back(fractionOfOptimum(replay, trials, budgets[budget]));
            }
        }
        std::printf("  %-38s", name.c_str());
        for (std::size_t budget = 0; budget < budgets.size(); ++budget) {
            const Estimate estimate = estimateOf(fractions[budget]);
            overall[budget].mean += estimate.mean / spaceCount;
            overall[budget].variance += estimate.variance / spaceCount / spaceCount;
            std::printf(" %9.3f", estimate.mean);
        }
        std::printf("\n");
    }
    const double milliseconds = 1000.0 * static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
    std::printf("  %-38s %9.3f %9.3f\n", "mean", overall[0].mean, overall[1].mean);
    std::printf("  %-38s %9.3f %9.3f\n", "standard error", std::sqrt(overall[0].variance),
                std::sqrt(overall[1].variance));
    std::printf("  %-38s %19.2f\n", "CPU ms a trial", milliseconds / spaceCount / settings.seeds / budgets.back());
}

std::vector<NamedSpace> readSpaces(QStringList files) {
    if (files.isEmpty() && qEnvironmentVariableIsSet("TUNEWRIGHT_TEST_DATA")) {
        const QDir folder(qEnvironmentVariable("TUNEWRIGHT_TEST_DATA") + "/spaces");
        for (const QString& name : folder.entryList(QDir::Files, QDir::Name)) {
            files.push_back(folder.filePath(name));
        }
    }
    std::vector<NamedSpace> spaces;
    for (const QString& file : files) {
        const std::filesystem::path path = tw::pathFromText(file.toStdString());
        spaces.push_back({tw::pathText(path.filename()), tw::Replay(tw::trialsOf(tw::readTuningLog(path)))});
    }
    return spaces;
}

} // namespace

int main(int argc, char** argv) try {
    const QCoreApplication application(argc, argv);
    QCommandLineParser parser;
    parser.setApplicationDescription("The best time that each tuner finds, as a fraction of the optimum.");
    parser.addHelpOption();
    parser.addOptions({{"tuner", "Only this tuner; may be repeated.", "name"},
                       {"seeds", "The number of seeds.", "n", "20"},
                       {"first-seed", "The first seed.", "n", "0"},
                       {"batch", "The number of configs proposed before any of their results is known.", "n", "1"}});
    parser.addPositionalArgument("files", "Measured spaces; by default, those in $TUNEWRIGHT_TEST_DATA/spaces.");
    parser.process(application);

    const Settings settings{parser.value("first-seed").toInt(), std::max(parser.value("seeds").toInt(), 1),
                            parser.value("batch").toInt()};
    const std::vector<NamedSpace> spaces = readSpaces(parser.positionalArguments());
    if (spaces.empty()) {
        std::fprintf(stderr, "No spaces were found: name some files, or set TUNEWRIGHT_TEST_DATA.\n");
        return 2;
    }
    std::vector<std::string> tuners;
    for (const QString& tuner : parser.values("tuner")) {
        tuners.push_back(tuner.toStdString());
    }
    for (const std::string& tuner : tuners.empty() ? tw::tunerNames() : tuners) {
        report(tuner, spaces, settings);
    }
    return 0;
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 2;
}
