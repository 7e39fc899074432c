#include "ui/importing/import_bar.h"

#include "engine/base/text.h"
#include "engine/study/imported.h"
#include "ui/common/format.h"
#include "ui/common/widgets.h"
#include "ui/dialogs/fields.h"
#include "ui/features.h"
#include "ui/session/places.h"
#include "ui/session/study_controller.h"
#include "ui/workbench.h"

#include <QCheckBox>
#include <QDateTime>
#include <QFileInfo>
#include <QPlainTextEdit>
#include <QProgressBar>
#include <QPushButton>

#include <algorithm>
#include <utility>

namespace tw::ui {
namespace {

namespace fs = std::filesystem;

constexpr auto logPatterns = "*.log *.json *.gz";
constexpr int progressSteps = 1000;
/// A tuner that is at work writes at least this often.
constexpr int liveSeconds = 600;

QString namesOf(const std::vector<fs::path>& files) {
    return files.size() == 1 ? qtPath(files.front().filename()) : countText(std::ssize(files), "file");
}

QString countsOf(const ImportReport& report) {
    const std::int64_t records = report.sum(&FileReport::records);
    const std::int64_t failures = report.sum(&FileReport::failures);
    const std::int64_t added = report.sum(&FileReport::added);
    QString text = countText(records, "record");
    if (failures > 0) {
        text += failures == records ? ", and every one failed" : ", " + countText(failures) + " failed";
    }
    return added < records && !report.following ? text + ", " + countText(added) + " new" : text;
}

QStringList problemsOf(const ImportReport& report) {
    QStringList lines;
    for (const FileReport& file : report.files) {
        const QString name = report.files.size() > 1 ? qtPath(file.file.filename()) + ": " : QString();
        for (const std::string& notice : file.notices) {
            lines << name + qtText(notice);
        }
        for (const DamagedLine& damage : file.damaged) {
            lines << name + qtText(concat("Line ", damage.line, " is left out: ", damage.reason, "."));
        }
        if (const std::int64_t more = file.damagedCount - std::ssize(file.damaged); more > 0) {
            lines << name + "So are " + countText(more) + " more.";
        }
        if (file.unfinishedLine) {
            lines << name + qtText(concat("Line ", *file.unfinishedLine, " is not finished yet."));
        }
    }
    return lines;
}

void chooseFilesToAdd(ImportBar* bar) {
    chooseFiles(bar, "Import into This Study",
                QString("Logs and studies (%1 *%2);;All files (*)").arg(logPatterns, studySuffix), {},
                [bar](const QStringList& paths) { bar->addFiles(paths); });
}

} // namespace

void installImporting(Workbench& bench) {
    auto* bar = new ImportBar(bench);
    StudyController* controller = bench.controller();
    bench.banners()->addWidget(bar);
    bench.addFileKind(
        {"Other tuners' logs", logPatterns, [](const QString& path) { return isTuningLog(enginePath(path)); },
         [&bench, bar](const QString& path) { bench.whenIdle("open the log", [bar, path] { bar->openLog(path); }); }});
    bench.addCommand({Command::Group::Export,
                      "import",
                      "&Import into Study…",
                      {},
                      [bar] { chooseFilesToAdd(bar); },
                      [controller] { return !controller->file().empty() && !controller->status().ours(); }});
    bench.addCommand({Command::Group::Budget,
                      "tuneImported",
                      "Tune These Tasks &Here…",
                      {},
                      [bar] { bar->tuneHere(); },
                      [controller] { return controller->data()->conditions().imported(); }});
}

ImportBar::ImportBar(Workbench& bench)
    : bench_(bench), status_(named(new ElidedLabel, "importStatus", "State of the import")),
      progress_(named(new QProgressBar, "importProgress", "Progress of the import")),
      showProblems_(makeToggle({}, "showImportProblems")),
      follow_(named(new QCheckBox("Follow the file"), "follow", "Follow the file")),
      tune_(makeButton("Tune these tasks here…", "tuneHere", "quiet")),
      cancel_(makeButton("Cancel", "cancelImport", "quiet")),
      problems_(named(makeCodeBox(4), "importProblems", "Problems of the import")) {
    layOut();
    connect(showProblems_, &QPushButton::toggled, this, &ImportBar::refresh);
    connect(follow_, &QCheckBox::clicked, this, &ImportBar::setFollowing);
    connect(tune_, &QPushButton::clicked, this, &ImportBar::tuneHere);
    connect(cancel_, &QPushButton::clicked, &job_, &ImportJob::cancel);

    connect(&job_, &ImportJob::progressed, this, &ImportBar::takeReport);
    connect(&job_, &ImportJob::finished, this, &ImportBar::takeReport);
    connect(&job_, &ImportJob::failed, this, [this](const QString& problem) {
        request_.reset();
        report_ = {};
        bench_.messages()->showProblem(problem);
        refresh();
    });
    StudyController* controller = bench.controller();
    connect(controller, &StudyController::opened, this, &ImportBar::takeStudy);
    connect(controller->data(), &StudyData::changed, this, &ImportBar::lookForCounterparts);
    connect(controller, &StudyController::statusChanged, this, [this, controller] {
        // The study was closed.
        controller->file().empty() && studyShown_ ? takeStudy() : refresh();
    });
    hide();
}

void ImportBar::layOut() {
    setObjectName("importBar");
    setRole(this, "notice");
    setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Maximum);
    progress_->setRange(0, progressSteps);
    progress_->setTextVisible(false);
    progress_->setFixedWidth(180);
    follow_->setToolTip("Shows new results as the other tuner writes them.");
    tune_->setToolTip("Tunes the log's conv2d, dense and batch_matmul workloads on this machine, in a new study.");
    setLayout(vbox({hbox({showProblems_, {status_, 1}, progress_, tune_, follow_, cancel_}, 12), problems_},
                   usualSpacing, {12, 6, 8, 6}));
}

void ImportBar::openLog(const QString& path) {
    const QFileInfo file(path);
    const bool live = file.lastModified().secsTo(QDateTime::currentDateTime()) < liveSeconds && file.suffix() != "gz";
    QString study = newStudyPath(file.baseName());
    for (int number = 2; QFileInfo::exists(study); ++number) {
        study = newStudyPath(file.baseName() + QString("-%1").arg(number));
    }
    bench_.messages()->hide();
    start({{enginePath(file.absoluteFilePath())}, enginePath(study), live});
}

void ImportBar::addFiles(const QStringList& paths) {
    bench_.messages()->hide();
    start({transformed(paths, enginePath), bench_.controller()->file()});
}

void ImportBar::tuneHere() {
    bench_.offerRun(qtPath(bench_.controller()->file()), {});
}

void ImportBar::start(const ImportRequest& request) {
    request_ = request;
    report_ = {};
    opening_ = false;
    studyShown_ = request.study == bench_.controller()->file();
    job_.start(request);
    refresh();
}

void ImportBar::setFollowing(bool following) {
    if (following) {
        start({logs(), bench_.controller()->file(), true});
    } else {
        job_.cancel();
    }
}

void ImportBar::takeReport(const ImportReport& report) {
    const bool grew = report.sum(&FileReport::added) != report_.sum(&FileReport::added);
    report_ = report;
    StudyController* controller = bench_.controller();
    if (request_ && report.hasTrials && !studyShown_ && !std::exchange(opening_, true)) {
        controller->openImported(request_->study);
    } else if (studyShown_ && (!job_.isRunning() || (grew && report.following))) {
        controller->poll();
    }
    if (!job_.isRunning() && !report.hasTrials) {
        request_.reset();
    }
    refresh();
}

void ImportBar::takeStudy() {
    std::error_code error;
    studyShown_ = request_ && fs::equivalent(request_->study, bench_.controller()->file(), error);
    if (!studyShown_) {
        job_.abandon();
        request_.reset();
        report_ = {};
    }
    hasCounterparts_ = false;
    tasksLookedAt_ = 0;
    lookForCounterparts();
    refresh();
}

void ImportBar::lookForCounterparts() {
    StudyController* controller = bench_.controller();
    const std::size_t tasks = controller->data()->tasks().size();
    if (controller->data()->conditions().imported() && std::exchange(tasksLookedAt_, tasks) != tasks) {
        const auto take = [this](bool found) {
            hasCounterparts_ = found;
            refresh();
        };
        const auto look = [](const Study& study) {
            return std::ranges::any_of(importedTasks(study),
                                       [](const auto& task) { return task.counterpart.has_value(); });
        };
        controller->query(this, look, take, [take](const QString&) { take(false); });
    }
}

std::vector<fs::path> ImportBar::logs() const {
    if (request_) {
        const auto isStudy = [](const FileReport& file) { return file.format == "study"; };
        return std::any_of(report_.files.begin(), report_.files.end(), isStudy) ? std::vector<fs::path>()
                                                                                : request_->files;
    }
    const WorkloadRecord& workload = bench_.controller()->data()->workload();
    return workload.kind == "import" ? std::vector{pathFromText(workload.source)} : std::vector<fs::path>();
}

QString ImportBar::statusLine() const {
    if (!request_) {
        const QString tool = qtText(toolName(bench_.controller()->data()->conditions()));
        return logs().empty() ? "Imported from " + tool : QString("Imported from %1 (%2)").arg(namesOf(logs()), tool);
    }
    const QString names = namesOf(request_->files);
    if (report_.following) {
        return report_.sum(&FileReport::records) == 0 ? "Waiting for the first result in " + names
                                                      : QString("Following %1: %2").arg(names, countsOf(report_));
    }
    const QString form = job_.isRunning()    ? "Importing %1: %2"
                         : report_.cancelled ? "Cancelled; part of %1 was imported: %2"
                                             : "Imported %1: %2";
    return form.arg(names, countsOf(report_));
}

void ImportBar::refresh() {
    const StudyController* controller = bench_.controller();
    const bool imported = !controller->file().empty() && controller->data()->conditions().imported();
    const bool reading = job_.isRunning() && !report_.following;
    setVisible((request_ || imported) && !controller->status().ours());
    status_->setText(statusLine());
    progress_->setVisible(reading);
    progress_->setValue(static_cast<int>(report_.fraction * progressSteps));
    cancel_->setVisible(reading || (job_.isRunning() && !report_.hasTrials));
    follow_->setVisible(!cancel_->isVisibleTo(this) && !logs().empty());
    follow_->setChecked(job_.isRunning() && request_ && request_->follow);
    tune_->setVisible(hasCounterparts_ && !reading && (studyShown_ || !request_));

    const QStringList problems = problemsOf(report_);
    const std::int64_t damaged = report_.sum(&FileReport::damagedCount);
    showProblems_->setVisible(!problems.isEmpty());
    showProblems_->setText(damaged > 0 ? countText(damaged, "damaged line") : countText(problems.size(), "note"));
    problems_->setVisible(!problems.isEmpty() && showProblems_->isChecked());
    if (const QString text = problems.join('\n'); text != problems_->toPlainText()) {
        problems_->setPlainText(text);
    }
}

} // namespace tw::ui
