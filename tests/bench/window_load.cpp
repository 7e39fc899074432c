// The window under load, and what it costs the kernels that are timed beside it.
// Usage: bench_window_load [follow [TRIALS] | open [TRIALS] | table [TRIALS] | timing [ROUNDS]]     (default: all)
#include "engine/base/text.h"
#include "engine/study/database.h"
#include "engine/study/study_writer.h"
#include "engine/study/trial_scan.h"
#include "ui/main_window.h"
#include "ui/models/trial_model.h"
#include "ui/plots/chart_canvas.h"
#include "ui/session/study_controller.h"

#include <QApplication>
#include <QComboBox>
#include <QElapsedTimer>
#include <QFile>
#include <QLineEdit>
#include <QProcess>
#include <QRegularExpression>
#include <QSettings>
#include <QTableView>
#include <QTemporaryDir>
#include <QThreadPool>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <numeric>
#include <random>
#include <thread>

using namespace tw;
using namespace tw::ui;
using namespace std::chrono_literals;

namespace {

double millisecondsOf(const QElapsedTimer& timer) {
    return static_cast<double>(timer.nsecsElapsed()) / 1e6;
}

double quantile(std::vector<double> values, double fraction) {
    std::ranges::sort(values);
    return values.empty() ? NAN : values[std::llround(fraction * static_cast<double>(values.size() - 1))];
}

/// Keeps how long each redraw took: drawing the plot, and then painting the window.
class Application : public QApplication {
public:
    using QApplication::QApplication;

    bool notify(QObject* receiver, QEvent* event) override {
        if (inEvent_ || QThread::currentThread() != thread()) {
            return QApplication::notify(receiver, event);
        }
        const bool paints = event->type() == QEvent::UpdateRequest;
        QElapsedTimer timer;
        timer.start();
        inEvent_ = true;
        const bool handled = QApplication::notify(receiver, event);
        inEvent_ = false;
        if (std::exchange(plotWasDrawn, false)) {
            drawing_ += millisecondsOf(timer);
        } else if (paints && drawing_ > 0) {
            redraws.push_back(std::exchange(drawing_, 0) + millisecondsOf(timer));
        }
        return handled;
    }

    bool plotWasDrawn = false;
    std::vector<double> redraws;

private:
    bool inEvent_ = false;
    double drawing_ = 0;
};

/// Runs the event loop until the condition holds. Returns the longest time for which it did not answer.
double runUntil(const std::function<bool()>& condition, std::chrono::milliseconds pace = 2ms) {
    QEventLoop loop;
    QElapsedTimer gap;
    QTimer pulse;
    double longest = 0;
    pulse.setTimerType(Qt::PreciseTimer);
    QObject::connect(&pulse, &QTimer::timeout, [&] {
        longest = std::max(longest, millisecondsOf(gap));
        gap.start();
        if (condition()) {
            loop.quit();
        }
    });
    gap.start();
    pulse.start(pace);
    loop.exec();
    return longest;
}

double runFor(std::chrono::milliseconds time) {
    return runUntil([deadline = QDeadlineTimer(time)] { return deadline.hasExpired(); });
}

/// Writes trials of seven tasks with ten knobs each, of which one in twenty fails. As if imported, they have a metric.
class MadeUpRun {
public:
    MadeUpRun(const QString& file, int trials, bool imported = false) : writer_(enginePath(file)) {
        for (int size = 64; size <= 448; size += 64) {
            tasks_.push_back(taskFor(parseOperator(concat("dense:m=128,n=256,k=", size))));
        }
        run_ = {.workload = writer_.addWorkload({.kind = "model", .source = "made_up.onnx", .tasks = {tasks_}}),
                .conditions = {.cpu = "Made up", .generator = imported ? "import:t4" : "", .timing = "warm"}};
        writer_.addRun(run_);
        Transaction all(writer_.database(), Transaction::Kind::Write);
        // Copies take a fraction of the time to write, and as long to read.
        constexpr int distinctTrials = 20'000;
        while (count_ < std::min(trials, distinctTrials)) {
            addTrial();
        }
        for (; count_ < trials; count_ = static_cast<int>(lastTrialId(writer_))) {
            writer_.database().execute(
                "INSERT INTO trials (run_id, task_id, conditions_id, baseline, config, status, phase, message, "
                "seconds, "
                "drift, finished_at, samples, log) SELECT run_id, task_id, conditions_id, 0, config, status, phase, "
                "message, seconds * (1 + abs(random() % 1000) / 1e4), drift, finished_at + 0.01 * ?1, samples, log "
                "FROM trials WHERE id <= ?1 ORDER BY id LIMIT ?2",
                count_, trials - count_);
        }
        if (imported) {
            writer_.database().execute(
                "INSERT INTO trial_facts SELECT id, '[[\"energy\",\"' || (abs(random() % 1000000) / 1e3) "
                "|| '\"]]' FROM trials WHERE status = 'ok'");
        }
        all.commit();
    }

    void addTrial() {
        const Task& task = tasks_[count_ % tasks_.size()];
        Trial trial{.run = run_.id, .task = task.id, .baseline = count_ < std::ssize(tasks_)};
        for (const char* knob : {"tile_rows", "tile_vectors", "unroll", "block_rows", "block_columns", "block_depth",
                                 "prefetch", "prefetch_output", "pack_input"}) {
            trial.config.emplace_back(knob, std::int64_t{1} << random_() % 8);
        }
        trial.config.emplace_back("tile_order", concat("order_", random_() % 24));
        if (!trial.baseline && random_() % 20 == 0) {
            trial.outcome = {random_() % 2 == 0 ? Status::Crash : Status::WrongResult, Phase::Check,
                             concat("Element ", random_() % 30'000, " is wrong.")};
        } else {
            const double seconds =
                static_cast<double>(task.flop.value_or(0)) / 1e9 / std::uniform_real_distribution(10.0, 100.0)(random_);
            trial.seconds = seconds;
            trial.samples.assign(5, seconds);
        }
        trial.finishedAt = 1.7e9 + 0.01 * ++count_;
        writer_.addTrial({trial});
    }

private:
    StudyWriter writer_;
    std::vector<Task> tasks_;
    Run run_;
    std::mt19937 random_{1};
    int count_ = 0;
};

struct ShownWindow {
    MainWindow window;
    const StudyData* data = window.controller()->data();

    explicit ShownWindow(Application& application) {
        window.resize(1280, 720);
        window.show();
        QObject::connect(window.findChild<ChartCanvas*>("historyCanvas"), &ChartCanvas::afterReplot,
                         [&] { application.plotWasDrawn = true; });
        runFor(300ms);
    }
};

void follow(Application& application, const QString& file, int trials) {
    MadeUpRun run(file, trials);
    ShownWindow shown(application);
    shown.window.openFile(file);
    runUntil([&] { return std::ssize(shown.data->trials()) >= trials; });
    std::atomic<bool> done = false;
    std::thread feeder([&] {
        for (auto next = std::chrono::steady_clock::now(); !done; std::this_thread::sleep_until(next += 10ms)) {
            run.addTrial();
        }
    });
    std::printf("Following %d trials while more arrive:\n\n| Table sorted by | Arrivals a second | Redraw, median | "
                "Redraw, longest | Longest stall |\n| --- | --- | --- | --- | --- |\n",
                trials);
    for (const auto& [column, name] : {std::pair(TrialModel::Id, "trial"), std::pair(TrialModel::Gflops, "GFLOPS")}) {
        runFor(700ms);
        application.redraws.clear();
        const auto before = std::ssize(shown.data->trials());
        QTimer::singleShot(10ms, &shown.window, [&shown, column = column] {
            shown.window.findChild<QTableView*>("trials")->sortByColumn(column, Qt::DescendingOrder);
        });
        const double stall = runFor(8s);
        std::printf("| %s | %.0f | %.1f ms | %.1f ms | %.1f ms |\n", name,
                    static_cast<double>(std::ssize(shown.data->trials()) - before) / 8,
                    quantile(application.redraws, 0.5), quantile(application.redraws, 1), stall);
    }
    done = true;
    feeder.join();
}

/// Of this process, where the system tells it in this way.
double peakMegabytes() {
    QFile status("/proc/self/status");
    const QString text = status.open(QFile::ReadOnly) ? status.readAll() : QByteArray();
    const auto match = QRegularExpression(R"(VmHWM:\s*(\d+))").match(text);
    return match.hasMatch() ? match.captured(1).toDouble() / 1024 : NAN;
}

void openLarge(Application& application, const QString& file, int trials) {
    {
        const MadeUpRun closedBeforeItIsOpened(file, trials);
    }
    ShownWindow shown(application);
    application.redraws.clear();
    QElapsedTimer timer;
    timer.start();
    shown.window.openFile(file);
    double stall = runUntil([&] { return !shown.data->trials().empty() && !application.redraws.empty(); });
    const double first = millisecondsOf(timer);
    stall = std::max(stall, runUntil([&] { return std::ssize(shown.data->trials()) == trials; }));
    const double all = millisecondsOf(timer);
    std::printf(
        "\nOpening %d trials: winners and first trials drawn after **%.2f s**, all read after **%.2f s**; longest "
        "stall %.0f ms; peak memory **%.0f MB**.\n",
        trials, first / 1e3, all / 1e3, stall, peakMegabytes());
}

/// Sorts and filters through the window's own controls, first at rest and then while 100 trials a second arrive.
void workTable(Application& application, const QString& file, int trials) {
    MadeUpRun run(file, trials, true);
    ShownWindow shown(application);
    shown.window.openFile(file);
    runUntil([&] { return std::ssize(shown.data->trials()) == trials; });
    auto* table = shown.window.findChild<QTableView*>("trials");
    const auto* model = static_cast<TrialModel*>(table->model());
    Selection* selection = shown.window.controller()->selection();
    const auto isDone = [&] { return !selection->isBusy() && !model->isBusy(); };

    std::vector<std::pair<QString, std::function<void()>>> steps;
    const auto sortBy = [&](const QString& title) {
        for (int column = 0; column < model->columnCount(); ++column) {
            if (model->headerData(column, Qt::Horizontal) == title) {
                steps.emplace_back("Sort by " + title, [=] { table->sortByColumn(column, Qt::AscendingOrder); });
                return;
            }
        }
        qFatal("The table has no column %s", qPrintable(title));
    };
    for (const char* title : {"Trial", "Time", "Status", "unroll", "tile_order", "Message", "energy"}) {
        sortBy(title);
    }
    auto* words = shown.window.findChild<QLineEdit*>("words");
    for (const QString text : {"unroll=4", "wrong", "unroll >= 4 and status == 'ok'", "tile_rows * tile_vectors <= 64",
                               "energy < 900 and gflops > 20", ""}) {
        steps.emplace_back(text.isEmpty() ? "Clear the text" : "Filter `" + text + '`', [=] { words->setText(text); });
    }
    auto* status = shown.window.findChild<QComboBox*>("status");
    steps.emplace_back("Filter by status", [=] { status->setCurrentIndex(1); });
    steps.emplace_back("Select a task", [=] { selection->selectTask(1); });
    steps.emplace_back("Clear all", [=] { selection->setFilter({}); });

    std::atomic<bool> done = false;
    std::thread feeder;
    for (const bool live : {false, true}) {
        if (live) {
            feeder = std::thread([&] {
                for (auto next = std::chrono::steady_clock::now(); !done; std::this_thread::sleep_until(next += 10ms)) {
                    run.addTrial();
                }
            });
        }
        selection->selectTrial(0);
        runUntil(isDone);
        runFor(500ms);
        std::printf("\n%d trials, %s:\n\n| Action | Rows | Shown after | Longest stall |\n| --- | --- | --- | --- |\n",
                    trials, live ? "while more arrive" : "at rest");
        for (const auto& step : steps) {
            bool started = false;
            QElapsedTimer timer;
            timer.start();
            QTimer::singleShot(0, &shown.window, [&] {
                step.second();
                started = true;
            });
            double stall = runUntil([&] { return started && isDone(); });
            const double wait = millisecondsOf(timer);
            // The redraws come afterwards.
            stall = std::max(stall, runFor(400ms));
            std::printf("| %s | %d | %.0f ms | %.0f ms |\n", qPrintable(step.first), model->rowCount(), wait, stall);
        }
    }
    done = true;
    feeder.join();
}

/// The mean logarithm of a study's times. Equal seeds give equal configs, so two of these can be subtracted.
double meanLogSeconds(const QString& file) {
    const std::vector<Trial> trials = Study(enginePath(file)).trials({.status = Status::Ok});
    const auto add = [](double sum, const Trial& trial) { return sum + std::log(trial.seconds.value_or(NAN)); };
    return std::accumulate(trials.begin(), trials.end(), 0.0, add) / static_cast<double>(trials.size());
}

void compareTiming(Application& application, const QTemporaryDir& folder, int rounds) {
    TuningRequest request{.workload = WorkloadRequest{"dense:m=256,n=256,k=256"},
                          .budget = {.trials = 60},
                          .options = TuningOptions{.tuner = "random"}};
    int studies = 0;
    const auto onCommandLine = [&] {
        const QString file = folder.filePath(QString("timing%1.tw").arg(++studies));
        QProcess tuner;
        tuner.start(QCoreApplication::applicationDirPath() + "/tunewright-cli",
                    {"tune", qtText(request.workload->source), "--trials", "60", "--tuner", "random", "--study", file});
        tuner.waitForFinished(-1);
        return meanLogSeconds(file);
    };
    const auto inWindow = [&] {
        const QString file = folder.filePath(QString("timing%1.tw").arg(++studies));
        ShownWindow shown(application);
        request.study = enginePath(file);
        shown.window.controller()->start(request);
        runUntil([&] { return !shown.window.controller()->status().ours(); }, 500ms);
        return meanLogSeconds(file);
    };
    std::vector<double> ratios;
    std::vector<double> controls;
    double before = onCommandLine();
    for (int round = 0; round < rounds; ++round) {
        const double window = inWindow();
        const double after = onCommandLine();
        ratios.push_back(std::exp(window - (before + after) / 2));
        controls.push_back(std::exp(after - std::exchange(before, after)));
    }
    std::printf("\nThe same 60 kernels take **%.3f** times as long in the window as on the command line (median of %d "
                "rounds, %.3f to %.3f). One run of the command line against the next: %.3f to %.3f.\n",
                quantile(ratios, 0.5), rounds, quantile(ratios, 0), quantile(ratios, 1), quantile(controls, 0),
                quantile(controls, 1));
}

} // namespace

int main(int argc, char** argv) {
    Application application(argc, argv);
    const QTemporaryDir folder;
    QSettings::setDefaultFormat(QSettings::IniFormat);
    QSettings::setPath(QSettings::IniFormat, QSettings::UserScope, folder.path());
    restoreAppearance();
    const QString part = QApplication::arguments().value(1);
    const auto amount = [](int usual) { return QApplication::arguments().value(2, QString::number(usual)).toInt(); };
    if (!QStringList{"", "follow", "open", "table", "timing"}.contains(part) || amount(1) < 1) {
        std::puts("Usage: bench_window_load [follow [TRIALS] | open [TRIALS] | table [TRIALS] | timing [ROUNDS]]");
        return 2;
    }
    if (part.isEmpty() || part == "follow") {
        follow(application, folder.filePath("follow.tw"), amount(100'000));
    }
    if (part.isEmpty() || part == "open") {
        openLarge(application, folder.filePath("large.tw"), amount(1'000'000));
    }
    if (part.isEmpty() || part == "table") {
        workTable(application, folder.filePath("table.tw"), amount(1'000'000));
    }
    if (part.isEmpty() || part == "timing") {
        compareTiming(application, folder, amount(7));
    }
    QThreadPool::globalInstance()->waitForDone();
}
