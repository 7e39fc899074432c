#include "ui/panels/recent_studies.h"

#include "engine/workloads/staleness.h"
#include "ui/common/widgets.h"
#include "ui/models/study_data.h"
#include "ui/panels/panels.h"
#include "ui/session/background.h"
#include "ui/session/places.h"
#include "ui/session/run_status.h"

#include <QAction>
#include <QDateTime>
#include <QDir>
#include <QFileInfo>
#include <QGridLayout>
#include <QPushButton>

#include <utility>

namespace tw::ui {
namespace {

struct StudyGlance {
    QString result;
    QString state;
    QDateTime modified;
    bool troubled = false;
};

QString folderText(QString folder) {
    if (QDir::separator() == '/' && (folder + '/').startsWith(QDir::homePath() + '/')) {
        folder.replace(0, QDir::homePath().size(), "~");
    }
    return QDir::toNativeSeparators(folder);
}

QString stateWordOf(const RunStatus& status, const StudyData& data) {
    using enum RunStatus::State;
    switch (status.state) {
    case Finished:
        return data.runs().empty() ? "Empty" : data.conditions().imported() ? "Imported" : "Finished";
    case Paused:
        return "Paused";
    case Stopped:
        return "Stopped";
    case Interrupted:
        return "Interrupted";
    case Failed:
        return "Failed";
    default:
        return "Running";
    }
}

/// Says what the run bar would, from the winners alone.
StudyGlance glanceAt(const QString& path) {
    const QDateTime modified = QFileInfo(path).lastModified();
    if (!modified.isValid()) {
        return {"It was moved or deleted", "Not found", {}, true};
    }
    const Study study(enginePath(path));
    const Staleness staleness(study);
    StudyUpdate update{.tasks = study.taskList(), .runs = study.runs(), .live = liveRunOf(study)};
    const std::vector<RunConditions> preferred = staleness.preferred(update.runs);
    update.conditions = preferred.empty() ? RunConditions() : preferred.front();
    bool stale = false;
    for (const Task& task : update.tasks->tasks) {
        if (std::optional<Best> best = study.best(task, update.conditions)) {
            stale = stale || !staleness.reasonFor(best->trial).empty();
            update.bests.push_back(std::move(*best));
        }
    }
    StudyData data;
    data.apply(std::move(update));
    const RunStatus status = statusOf(data);
    return {stale ? "Stale results" : headlineOf(data, status.busy()).first, stateWordOf(status, data), modified,
            status.state == RunStatus::State::Failed};
}

} // namespace

RecentStudies::RecentStudies(std::function<void(const QString&)> open) : open_(std::move(open)) {
    setLayout(vbox({}));
    whenShown(this, [this] { refresh(); });
}

void RecentStudies::refresh() {
    const bool hadFocus = list_ != nullptr && list_->isAncestorOf(window()->focusWidget());
    if (list_ != nullptr) {
        list_->hide();
        list_->deleteLater();
    }
    auto* grid = new QGridLayout;
    grid->setContentsMargins({});
    grid->setVerticalSpacing(0);
    grid->setHorizontalSpacing(18);
    grid->setColumnStretch(1, 3);
    grid->setColumnStretch(4, 2);
    grid->setColumnMinimumWidth(2, 6 * fontMetrics().height());
    grid->setColumnMinimumWidth(3, 9 * fontMetrics().height());
    list_ = frameOf(grid);
    QList<Row> rows;
    for (const QString& path : recentStudies()) {
        rows << addRow(path);
    }
    if (rows.isEmpty()) {
        grid->addWidget(makeLabel("Each run is saved as a study while it goes. Yours will be listed here.", "muted"));
    }
    layout()->addWidget(list_);
    list_->show();
    if (hadFocus) {
        focusInto(list_);
    }
    reading_.abandon();
    read(rows);
}

RecentStudies::Row RecentStudies::addRow(const QString& path) {
    const QFileInfo file(path);
    QString name = fontMetrics().elidedText(file.completeBaseName(), Qt::ElideMiddle, 16 * fontMetrics().height());
    QPushButton* button = makeButton(name.replace('&', "&&"), "recentStudy", "quiet");
    button->setToolTip(plainToolTip(path));
    connect(button, &QPushButton::clicked, this, [this, path] { open_(path); });

    QAction* forget = button->addAction("Remove from This List");
    forget->setShortcuts({QKeySequence(Qt::Key_Delete), QKeySequence(Qt::Key_Backspace)});
    forget->setShortcutContext(Qt::WidgetShortcut);
    button->setContextMenuPolicy(Qt::ActionsContextMenu);
    connect(forget, &QAction::triggered, this, [this, path] {
        forgetStudy(path);
        refresh();
    });

    auto* folder = new ElidedLabel("muted", Qt::ElideMiddle);
    folder->setText(folderText(file.path()));
    Row row{path, button, named(new ElidedLabel, "recentResult"), named(makeLabel({}, "muted"), "recentState"),
            named(makeLabel({}, "muted"), "recentDate")};
    auto* grid = static_cast<QGridLayout*>(list_->layout());
    const int line = grid->rowCount();
    grid->addWidget(button, line, 0, Qt::AlignLeft);
    int column = 0;
    for (QLabel* label : std::initializer_list<QLabel*>{row.result, row.state, row.date, folder}) {
        grid->addWidget(label, line, ++column);
    }
    return row;
}

/// One at a time, so that files on a network that does not answer hold up one thread, and not all.
void RecentStudies::read(QList<Row> rows) {
    if (rows.isEmpty() || !isVisible()) {
        return;
    }
    const Row row = rows.takeFirst();
    const auto present = [this, row, rows](const StudyGlance& glance) {
        row.result->setText(glance.result);
        row.result->setToolTip(plainToolTip(glance.result));
        row.state->setText(glance.state);
        setRole(row.state, glance.troubled ? "failure" : "muted");
        row.date->setText(QLocale().toString(glance.modified, QLocale::ShortFormat));
        row.button->setAccessibleDescription(glance.state + ". " + glance.result);
        read(rows);
    };
    fetchInBackground(
        reading_.context(), [path = row.path] { return glanceAt(path); }, present,
        [present](const QString& problem) { present({problem, "Unreadable", {}, true}); });
}

} // namespace tw::ui
