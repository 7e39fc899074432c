#pragma once

#include "ui/importing/import_job.h"

#include <QFrame>

class QCheckBox;
class QLabel;
class QPlainTextEdit;
class QProgressBar;
class QPushButton;

namespace tw::ui {

class Workbench;

/// The strip above a study with imported trials: an import's progress and problems, and what can be done next.
class ImportBar : public QFrame {
public:
    explicit ImportBar(Workbench& bench);

    /// Imports it into a new study and shows that. A log that changed a moment ago is followed.
    void openLog(const QString& path);

    /// Imports them into the open study.
    void addFiles(const QStringList& paths);

    void tuneHere();

private:
    void layOut();
    void start(const ImportRequest& request);
    void setFollowing(bool following);
    void takeReport(const ImportReport& report);
    void takeStudy();
    void lookForCounterparts();
    /// The logs that Follow would follow.
    std::vector<std::filesystem::path> logs() const;
    QString statusLine() const;
    void refresh();

    Workbench& bench_;
    ImportJob job_;
    /// The latest import into the study that is open, or about to be.
    std::optional<ImportRequest> request_;
    ImportReport report_;
    /// Whether the window has been asked to show that study, and whether it does.
    bool opening_ = false;
    bool studyShown_ = false;
    bool hasCounterparts_ = false;
    std::size_t tasksLookedAt_ = 0;

    QLabel* status_;
    QProgressBar* progress_;
    QPushButton* showProblems_;
    QCheckBox* follow_;
    QPushButton* tune_;
    QPushButton* cancel_;
    QPlainTextEdit* problems_;
};

} // namespace tw::ui
