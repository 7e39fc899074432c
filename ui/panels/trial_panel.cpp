#include "ui/panels/trial_panel.h"

#include "engine/actions/trial_query.h"
#include "engine/base/text.h"
#include "ui/common/widgets.h"
#include "ui/models/trial_model.h"

#include <QAccessible>
#include <QComboBox>
#include <QHeaderView>
#include <QLineEdit>
#include <QMouseEvent>
#include <QPushButton>
#include <QScrollBar>

#include <algorithm>

namespace tw::ui {
namespace {

/// The entries of the status box, in its order.
std::vector<std::pair<QString, std::vector<Status>>> statusChoices() {
    std::vector<Status> failures = allStatuses();
    std::erase(failures, Status::Ok);
    std::vector<std::pair<QString, std::vector<Status>>> choices{
        {"Any status", {}}, {"Succeeded", {Status::Ok}}, {"Any failure", failures}};
    for (const Status status : failures) {
        choices.push_back({status == Status::Failed ? "Other failure" : statusText(status), {status}});
    }
    return choices;
}

QString filterHelp() {
    return plainToolTip("Words, such as: winograd unroll=4\n"
                        "Or a condition, such as: TILE_N >= 32 and status == 'ok'\n"
                        "It may name the knobs and metrics of the columns, and " +
                        qtText(join(builtInNames(), ", ")) + '.');
}

} // namespace

TrialPanel::TrialPanel(const StudyData* data, Selection* selection)
    : data_(data), selection_(selection), model_(new TrialModel(data, selection, this)),
      table_(named(new Table(model_), "trials", "Trials")), status_(named(new QComboBox, "status", "Status filter")),
      words_(named(new QLineEdit, "words", "Text filter")), subset_(makeButton({}, "dropSubset", "quiet")),
      count_(named(makeLabel({}, "muted"), "trialCount")),
      problem_(named(makeParagraph({}, "problem"), "filterProblem")) {
    setRole(this, "sheet");
    setFocusProxy(table_);
    table_->viewport()->installEventFilter(this);
    subset_->setToolTip("Only these trials are shown. Click to show the others again.");
    subset_->hide();
    for (const auto& choice : statusChoices()) {
        status_->addItem(choice.first);
    }
    status_->setMaxVisibleItems(status_->count());
    words_->setPlaceholderText("Filter: words, or unroll >= 4");
    words_->setToolTip(filterHelp());
    words_->setClearButtonEnabled(true);
    count_->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
    problem_->setParent(table_);
    problem_->setMargin(4);
    problem_->setAttribute(Qt::WA_TransparentForMouseEvents);
    problem_->hide();

    table_->sortFirstBy(TrialModel::Id, Qt::DescendingOrder);
    table_->horizontalHeader()->setStretchLastSection(true);
    table_->horizontalHeader()->setTextElideMode(Qt::ElideMiddle);
    table_->verticalHeader()->setMinimumSectionSize(fontMetrics().height());
    table_->verticalHeader()->setDefaultSectionSize(fontMetrics().height() + 4);
    table_->fitColumns({"Trial", "Conv 3×3, 000→000", "Out of memory", "GFLOPS", "0.00 ms"});
    setLayout(vbox({hbox({status_, {words_, 1}, subset_, count_}, 8, {12, 5, 12, 3}), table_}, 0));

    connect(status_, &QComboBox::currentIndexChanged, this, &TrialPanel::applyStatus);
    connect(words_, &QLineEdit::textChanged, this, &TrialPanel::applyText);
    connect(selection, &Selection::filterRefused, this, [this](const QString& reason) {
        typed_ = {selection_->filter().words, selection_->filter().condition};
        showProblem(reason);
    });
    // The name that was unknown may have come with the new trials.
    const auto retry = [this] {
        if (!problem_->isHidden()) {
            applyText();
        }
    };
    connect(model_, &TrialModel::columnsInserted, this, retry, Qt::QueuedConnection);
    connect(model_, &TrialModel::columnsInserted, this, [this] {
        // Qt leaves a new column out of the selected row.
        if (const int row = model_->rowOf(selection_->trial()); row >= 0) {
            table_->selectionModel()->select(model_->index(row, 0),
                                             QItemSelectionModel::Select | QItemSelectionModel::Rows);
        }
    });
    connect(model_, &TrialModel::columnGrew, this, &TrialPanel::fitColumn);
    connect(model_, &TrialModel::busyChanged, this, &TrialPanel::refresh);
    connect(selection, &Selection::busyChanged, this, &TrialPanel::refresh);
    connect(table_->selectionModel(), &QItemSelectionModel::selectionChanged, this,
            [this](const QItemSelection& rows, const QItemSelection& dropped) {
                // Both are empty when the selected row is only about to move.
                if (!rows.isEmpty() || !dropped.isEmpty()) {
                    selection_->selectTrial(rows.isEmpty() ? Selection::none : model_->trialAt(rows.first().top()));
                }
            });
    connect(selection, &Selection::trialChanged, this, &TrialPanel::followSelection);
    connect(model_, &TrialModel::modelReset, this, &TrialPanel::followSelection);
    connect(model_, &TrialModel::rowsAboutToBeInserted, this, &TrialPanel::holdScrollPosition);
    connect(subset_, &QPushButton::clicked, selection, [selection] { selection->setSubset({}); });
    connect(selection, &Selection::filterChanged, this, &TrialPanel::showFilter);
    connect(data, &StudyData::changed, this, &TrialPanel::refresh);
    connect(data, &StudyData::wasReset, this, [this] {
        table_->horizontalHeader()->setSortIndicator(model_->sortColumn(), model_->sortOrder());
        words_->clear();
        showFilter();
    });
    connect(data, &StudyData::wasReset, table_, &QTableView::scrollToTop);
}

bool TrialPanel::eventFilter(QObject* watched, QEvent* event) {
    if (event->type() == QEvent::Resize) {
        placeProblem();
    }
    const auto* click = dynamic_cast<QMouseEvent*>(event);
    if (click == nullptr || !click->modifiers().testFlag(Qt::ControlModifier)) {
        return QFrame::eventFilter(watched, event);
    }
    if (const int row = table_->rowAt(click->pos().y()); row >= 0 && event->type() == QEvent::MouseButtonPress) {
        selection_->compareWith(model_->trialAt(row));
    }
    return true;
}

void TrialPanel::showFilter() {
    const Selection::Filter& filter = selection_->filter();
    const QSignalBlocker quietStatus(status_);
    const QSignalBlocker quietWords(words_);
    const auto choices = statusChoices();
    const auto chosen = std::ranges::find(choices, filter.statuses, &decltype(choices)::value_type::second);
    status_->setCurrentIndex(chosen == choices.end() ? 0 : static_cast<int>(chosen - choices.begin()));
    if (const std::pair text(filter.words, filter.condition); std::exchange(typed_, text) != text) {
        words_->setText(filter.condition.isEmpty() ? filter.words.join(' ') : filter.condition);
        showProblem({});
    }
    subset_->setVisible(filter.subset.has_value());
    if (filter.subset) {
        subset_->setText(fontMetrics().elidedText(filter.subset->title, Qt::ElideRight, 150).replace('&', "&&") +
                         "  ×");
        subset_->setAccessibleName("Drop the filter " + filter.subset->title);
    }
    refresh();
}

void TrialPanel::focusFilter() {
    words_->setFocus();
    words_->selectAll();
}

void TrialPanel::applyStatus() {
    Selection::Filter filter = selection_->filter();
    filter.statuses = statusChoices().at(status_->currentIndex()).second;
    selection_->setFilter(filter);
}

void TrialPanel::applyText() {
    const TrialQuery query = queryOf(words_->text().toStdString(), data_->packed());
    Selection::Filter filter = selection_->filter();
    filter.words.clear();
    for (const std::string& word : query.words) {
        filter.words << qtText(word);
    }
    filter.condition = qtText(query.condition);
    typed_ = {filter.words, filter.condition};
    showProblem({});
    selection_->setFilter(filter);
}

void TrialPanel::showProblem(const QString& problem) {
    problem_->setText(problem);
    problem_->setVisible(!problem.isEmpty());
    words_->setAccessibleDescription(problem);
    if (!problem.isEmpty()) {
        placeProblem();
        QAccessibleEvent alert(problem_, QAccessible::Alert);
        QAccessible::updateAccessibility(&alert);
    }
}

void TrialPanel::placeProblem() {
    // At the bottom, where it hides neither the names that a condition needs nor the first rows.
    const QRect rows = table_->viewport()->geometry();
    const int height = problem_->heightForWidth(rows.width());
    problem_->setGeometry(rows.left(), rows.bottom() + 1 - height, rows.width(), height);
    problem_->raise();
}

void TrialPanel::fitColumn(int column, const QString& sample) {
    const bool isMessage = column == model_->messageColumn();
    QFont font = table_->font();
    font.setBold(!isMessage);
    const QString title = model_->headerData(column, Qt::Horizontal).toString();
    const int width = std::max(QFontMetrics(font).horizontalAdvance(sample.left(isMessage ? 200 : 24)),
                               fontMetrics().horizontalAdvance(title.left(30)));
    // Letters differ in width, and the sample is only the longest text.
    table_->setColumnWidth(column, width + (isMessage ? width / 20 : 0) + 18);
}

void TrialPanel::followSelection() {
    const int row = model_->rowOf(selection_->trial());
    if (row >= 0) {
        const int across = table_->horizontalScrollBar()->value();
        if (!table_->selectionModel()->isRowSelected(row)) {
            table_->selectRow(row);
        }
        table_->scrollTo(model_->index(row, std::max(table_->columnAt(0), 0)));
        table_->horizontalScrollBar()->setValue(across);
    } else if (selection_->trial() == Selection::none) {
        table_->clearSelection();
    }
}

void TrialPanel::holdScrollPosition() {
    // At the very top the table shows what arrives, unless that would push a selected trial out of sight.
    const int top = table_->rowAt(0);
    if (!anchor_.isValid() && (top > 0 || selection_->trial() != Selection::none)) {
        anchor_ = model_->index(top, TrialModel::Id);
    }
}

void TrialPanel::refresh() {
    if (anchor_.isValid()) {
        const int across = table_->horizontalScrollBar()->value();
        table_->doItemsLayout();
        table_->scrollTo(std::exchange(anchor_, {}), QAbstractItemView::PositionAtTop);
        table_->horizontalScrollBar()->setValue(across);
    }
    const int task = selection_->task();
    const auto all = task == Selection::none ? std::ssize(data_->trials()) : std::ssize(data_->tasks()[task].trials);
    const auto shown = std::ssize(selection_->accepted());
    const QString ofAll = " of " + countText(all, "trial");
    count_->setText(selection_->isBusy() ? "Filtering…"
                    : model_->isBusy()   ? "Sorting…"
                    : shown == all       ? countText(all, "trial")
                                         : countText(shown) + ofAll);
    count_->setMinimumWidth(fontMetrics().horizontalAdvance(countText(all) + ofAll) + 4);

    const QString lastId = QString::number(data_->trials().empty() ? 0 : data_->trials().back().id);
    table_->setColumnWidth(TrialModel::Id,
                           std::max(table_->columnWidth(TrialModel::Id), fontMetrics().horizontalAdvance(lastId) + 18));
    if (const Unit unit = data_->measuredUnit(); !unit.ofTime) {
        // A score may have any number of digits, and its unit any name.
        constexpr std::size_t mostMeasured = 200;
        int width = table_->columnWidth(TrialModel::Time);
        for (const TrialEntry& trial :
             std::span(data_->trials()).last(std::min(data_->trials().size(), mostMeasured))) {
            if (trial.seconds) {
                width = std::max(width, fontMetrics().horizontalAdvance(scoreText(unit.score(*trial.seconds))) + 22);
            }
        }
        table_->setColumnWidth(TrialModel::Time, width);
    }
    table_->setColumnHidden(TrialModel::TaskTitle, task != Selection::none);
    table_->setColumnHidden(TrialModel::Gflops, data_->total().flop <= 0);
    for (int column = TrialModel::FirstField; column < model_->messageColumn(); ++column) {
        table_->setColumnHidden(column, task != Selection::none && !model_->taskHas(task, column));
    }
    table_->setEmptyText(all == 0 ? "No trials yet." : shown == 0 ? "No trial matches the filter." : "");
}

} // namespace tw::ui
