#pragma once

#include "engine/actions/start/baseline_check.h"
#include "engine/actions/start/kernel_draft.h"
#include "engine/workloads/proposal/proposal.h"
#include "ui/common/job.h"
#include "ui/dialogs/fields.h"
#include "ui/session/background.h"

#include <QFileSystemWatcher>
#include <QTimer>

class QListWidget;

namespace tw::ui {

class KernelFields;

/// Edits a kernel file. Only the fields that were changed are written, into the file as it is by then, and a change on
/// disk shows at once beside those that are not saved yet.
class KernelForm : public Dialog {
    Q_OBJECT

public:
    /// For a source, the kernel file beside it, which is proposed if there is none. It is accepted once it is saved.
    KernelForm(const QString& path, const QString& acceptText, QWidget* parent);

    QString file() const { return file_; }
    /// Asks first, if that would lose what was typed.
    void reject() override;

private:
    void buildLayout();
    /// In heights of a line, as far as the screen allows.
    void takeWidth(int lines);
    void begin(const QString& path);
    void reread();
    void adopt(const std::string& text);
    bool hasUnsavedChanges() const;
    void validate();
    void showVerdict(const QString& text, bool isSound);
    void presentAsProgram();
    void findChoices();
    void offerEntriesOf(const Proposal& proposal);
    void proposeAgain();
    void save(const std::function<void()>& then);
    void pressCheck();
    void trustThenCheck();
    void check();
    /// A program's baseline may take hours, so its button stops it meanwhile.
    void setChecking(bool isChecking);
    void showCheck(const BaselineCheck& check);
    void showNotes(const Proposal& proposal);
    void report(const QString& text, const Diagnostic& place = {});
    void openPlace();
    std::filesystem::path source() const;
    ProblemHandler complaint();

    QString file_;
    /// What the file held when it was last read or written.
    std::optional<std::string> text_;
    KernelDraft saved_;

    KernelFields* fields_;
    QLabel* verdict_;
    QListWidget* report_;
    QPushButton* check_;
    QPushButton* save_;
    QFileSystemWatcher watcher_;
    QTimer typing_, settling_;
    Job reading_, validating_, checking_, proposing_;
    bool isSaving_ = false;
    bool isChecking_ = false;
    bool knowsEntries_ = false;
    /// The file came with commands that were neither typed here nor agreed to. A field shows only a long one's start.
    bool hasUnseenCommands_ = false;
};

} // namespace tw::ui
