#include "engine/base/text.h"
#include "engine/results/charts/wording.h"
#include "ui/analysis/runs.h"
#include "ui/common/cell_model.h"
#include "ui/common/job.h"
#include "ui/common/widgets.h"
#include "ui/session/study_controller.h"
#include "ui/workbench.h"

#include <QAction>
#include <QDateTime>
#include <QElapsedTimer>
#include <QHeaderView>
#include <QPushButton>
#include <QRegularExpression>
#include <QTimer>

#include <algorithm>
#include <tuple>
#include <utility>

namespace tw::ui {
namespace {

Cells runCells(const RunRow& row) {
    static const QRegularExpression times("(?<=\\d)x\\b");
    const auto start = QDateTime::fromSecsSinceEpoch(static_cast<qint64>(std::clamp(row.run.startedAt, 0.0, 1e11)));
    const bool wentWrong = row.state == "failed" || row.state == "interrupted";
    const QString winners = qtText(join(row.results, "\n", [](const RunRow::Result& result) {
        return concat(result.task.id, ": trial ", result.lead.trial, ", ",
                      resultText(result.task, result.lead.seconds));
    }));
    const QString verdict = capitalised(qtText(row.verdict).replace(times, "×"));
    return {
        {.text = QString::number(row.run.id), .order = row.run.startedAt},
        {.text = qtText(row.written.name)},
        {.text = capitalised(qtText(row.state)), .color = wentWrong ? &Colors::failure : nullptr},
        {.text = countText(row.counts.trials),
         .order = qlonglong{row.counts.trials},
         .help = countText(row.counts.trials, "trial") + ", of which " + countText(row.counts.failures) + " failed"},
        {.text = verdict,
         .order = row.results.size() == 1 ? QVariant(row.results.front().lead.seconds) : QVariant(),
         .help = (verdict + '\n' + winners).trimmed()},
        {.text = qtText(changesText(row))},
        {.text = QLocale().toString(start, QLocale::ShortFormat),
         .order = row.run.startedAt,
         .help = QLocale().toString(start) + "\nIt took " + waitText(row.run.elapsedSeconds)},
        {.text = qtText(concat(analysis::tunerOf(row.run), " · ", analysis::placeText(row.run.conditions)))},
        {.text = qtText(row.written.note)}};
}

/// The study's runs under all conditions. It reads them on another thread, and only while it is visible.
class RunsPanel : public QFrame {
public:
    explicit RunsPanel(Workbench& bench)
        : bench_(bench), controller_(bench.controller()),
          model_(new CellModel({{"Run", true},
                                {"Name"},
                                {"State"},
                                {"Trials", true},
                                {"Best", false, "What led when the run ended, and its gain over the baseline"},
                                {"Since the run before"},
                                {"Started"},
                                {"Conditions"},
                                {"Note"}},
                               this)),
          sorted_(model_->sorted()), table_(named(new Table(sorted_), "runs", "Runs")),
          note_(new ElidedLabel("muted")) {
        setRole(this, "sheet");
        setFocusProxy(table_);
        named(note_, "selectedRunNote");
        table_->sortFirstBy(0, Qt::DescendingOrder);
        table_->horizontalHeader()->setStretchLastSection(true);
        table_->fitColumns({"0000", "A short name", "Interrupted", "000,000", "000 µs, 0.00×, unverified",
                            "the source changed (kernel.c)", "00/00/0000 00:00 PM", "random · A processor's name",
                            "A note of some words"});

        QAction* trials = addRunAction("Show trials", "showRunTrials", [this](const RunRow& row) { showTrials(row); });
        QAction* rename = addRunAction("Name and note…", "editRunNote", [this](const RunRow& row) {
            askForRunNote(controller_, this, row, [this] { readNow(); });
        });
        QAction* differ = addRunAction("Source difference…", "showRunDiff",
                                       [this](const RunRow& row) { showRunDifference(controller_, this, rows_, row); });
        trials->setShortcuts({Qt::Key_Return, Qt::Key_Enter});
        rename->setShortcut(Qt::Key_F2);
        table_->offerActions(table_->actions());
        setLayout(vbox(
            {hbox({makeButton(trials, "quiet"), makeButton(rename, "quiet"), makeButton(differ, "quiet"), {note_, 1}},
                  6, {8, 5, 12, 3}),
             table_},
            0));

        connect(table_, &QTableView::doubleClicked, this, [trials, rename](const QModelIndex& index) {
            (index.column() == 1 || index.column() == index.model()->columnCount() - 1 ? rename : trials)->trigger();
        });
        connect(table_->selectionModel(), &QItemSelectionModel::currentRowChanged, this, &RunsPanel::showCurrent);
        rest_.setSingleShot(true);
        connect(&rest_, &QTimer::timeout, this, &RunsPanel::read);
        connect(controller_, &StudyController::statusChanged, this, &RunsPanel::follow);
        whenShown(this, [this] { readNow(); });
        showCurrent();
    }

private:
    /// Whatever else changes in a row, one of these changes with it.
    using Stamp = std::tuple<std::vector<RunState>, RunStatus::State, std::size_t, std::int64_t>;

    QAction* addRunAction(const QString& text, const char* object, const std::function<void(const RunRow&)>& act) {
        auto* action = new QAction(text, table_);
        action->setObjectName(object);
        action->setShortcutContext(Qt::WidgetShortcut);
        table_->addAction(action);
        connect(action, &QAction::triggered, this, [this, act] {
            if (const RunRow* row = current()) {
                act(*row);
            }
        });
        return action;
    }

    const RunRow* current() const {
        const QModelIndex index = sorted_->mapToSource(table_->currentIndex());
        return index.isValid() && index.row() < std::ssize(rows_) ? &rows_[index.row()] : nullptr;
    }

    void showCurrent() {
        const RunRow* row = current();
        for (QAction* action : table_->actions()) {
            action->setEnabled(row != nullptr);
        }
        note_->setText(row == nullptr ? QString() : qtText(row->written.note).simplified());
        note_->setToolTip(plainToolTip(row == nullptr ? QString() : qtText(row->written.note)));
    }

    void follow() {
        const StudyData& data = *controller_->data();
        if (std::exchange(file_, controller_->file()) != file_) {
            awaited_.reset();
            present({});
            readNow();
        }
        if (awaited_ && awaited_->run.conditions == data.conditions() && data.unread() == 0) {
            pickOutTrials(*std::exchange(awaited_, std::nullopt));
        }
        const Stamp now(transformed(data.runs(), &Run::state), controller_->status().state, data.trials().size(),
                        controller_->progress().trials);
        stale_ = std::exchange(stamp_, now) != now || stale_;
        read();
    }

    void readNow() {
        rest_.stop();
        reading_ = false;
        stale_ = true;
        read();
    }

    void read() {
        if (!stale_ || reading_ || rest_.isActive() || !isVisible() || controller_->file().empty()) {
            return;
        }
        stale_ = false;
        reading_ = true;
        clock_.start();
        const auto finish = [this](std::vector<RunRow> rows, const QString& emptyText) {
            reading_ = false;
            rest_.start(static_cast<int>(std::clamp<qint64>(30 * clock_.elapsed(), 500, 10'000)));
            table_->setEmptyText(emptyText);
            present(std::move(rows));
        };
        controller_->query(
            job_.restart(), [](const Study& study) { return runTable(study); },
            [finish](std::vector<RunRow> rows) { finish(std::move(rows), "The study has no run yet."); },
            [finish](const QString& problem) { finish({}, problem); });
    }

    void present(std::vector<RunRow> rows) {
        // A merge can put older runs before the one that is selected.
        const std::int64_t selected = current() == nullptr ? 0 : current()->run.id;
        rows_ = std::move(rows);
        model_->setRows(transformed(rows_, runCells));
        if (!rows_.empty() && (selected == 0 || current() == nullptr || current()->run.id != selected)) {
            const auto found = std::ranges::find(rows_, selected, [](const RunRow& row) { return row.run.id; });
            const auto position = std::min(found - rows_.begin(), std::ssize(rows_) - 1);
            table_->setCurrentIndex(sorted_->mapFromSource(model_->index(static_cast<int>(position), 0)));
        }
        showCurrent();
    }

    void showTrials(const RunRow& row) {
        awaited_ = row;
        if (row.run.conditions == controller_->data()->conditions()) {
            follow();
        } else if (controller_->status().ours()) {
            awaited_.reset();
            bench_.messages()->showNotice(
                "That run had other conditions. Its trials can be shown once this run has ended.");
        } else {
            controller_->open(controller_->file(), row.run.conditions);
        }
    }

    void pickOutTrials(const RunRow& row) {
        const StudyData& data = *controller_->data();
        Selection::Filter filter;
        if (data.trialsOfRun(row.run.id) < std::ssize(data.trials())) {
            filter.subset.emplace().title = runTitle(row);
            for (const TrialEntry& trial : data.trials()) {
                if (trial.run == row.run.id) {
                    filter.subset->ids.push_back(trial.id);
                }
            }
        }
        controller_->selection()->setFilter(filter);
        bench_.page()->showPanel("trials")->setFocus();
    }

    Workbench& bench_;
    StudyController* controller_;
    CellModel* model_;
    QSortFilterProxyModel* sorted_;
    Table* table_;
    QLabel* note_;
    std::filesystem::path file_;
    std::vector<RunRow> rows_;
    /// The run whose trials are to be shown once they have been read.
    std::optional<RunRow> awaited_;
    Stamp stamp_;
    bool stale_ = true;
    bool reading_ = false;
    Job job_;
    QElapsedTimer clock_;
    /// Runs after each reading. Until it ends, new trials start no other.
    QTimer rest_;
};

} // namespace

QWidget* makeRunsPanel(Workbench& bench) {
    return new RunsPanel(bench);
}

} // namespace tw::ui
