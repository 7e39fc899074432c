#include "ui/kernel_form/kernel_form.h"

#include "engine/actions/start/propose.h"
#include "engine/base/qt/settings_text.h"
#include "engine/toolchains/compilers.h"
#include "engine/trial/facts.h"
#include "engine/tuning/options/settings_file.h"
#include "engine/workloads/program/program_workload.h"
#include "engine/workloads/source/kernel_file.h"
#include "ui/common/format.h"
#include "ui/dialogs/trust_dialog.h"
#include "ui/kernel_form/kernel_fields.h"
#include "ui/kernel_form/program_fields.h"
#include "ui/session/background.h"
#include "ui/session/editor.h"
#include "ui/session/trust.h"

#include <QListWidget>
#include <QMessageBox>
#include <QPushButton>
#include <QRegularExpression>
#include <QScreen>

#include <algorithm>
#include <utility>

namespace tw::ui {
namespace {

constexpr int formPauseMs = 200;
constexpr int placeFileRole = Qt::UserRole;
constexpr int placeLineRole = Qt::UserRole + 1;

ToolSettings usersTools() {
    return readToolSettings(settingsFileOf({}));
}

/// The form shows no lines, so a mistake is named by its key alone.
QString withoutPlace(const QString& mistake) {
    static const QRegularExpression place(R"(^.*?\.toml(?:, line \d+)?: )", QRegularExpression::CaseInsensitiveOption);
    return QString(mistake).remove(place);
}

bool holdsTrustedCommands(const std::filesystem::path& file) {
    try {
        return areTrusted(commandsToShow(file));
    } catch (const InputError&) {
        return false;
    }
}

} // namespace

KernelForm::KernelForm(const QString& path, const QString& acceptText, QWidget* parent)
    : Dialog(parent, {}, "kernelForm", "kernelFormProblem", makeButton(acceptText, "acceptKernel", "primary")),
      file_(isKernelSource(enginePath(path)) ? qtPath(kernelFileBeside(enginePath(path)))
                                             : QFileInfo(path).absoluteFilePath()),
      fields_(new KernelFields), verdict_(named(makeParagraph(), "spaceSize")),
      report_(named(new QListWidget, "kernelReport", "Notes, and what the check found")),
      check_(makeButton("&Check baseline", "checkBaseline")), save_(makeButton("&Save", "saveKernel")) {
    setWindowTitle("Kernel File – " + QFileInfo(file_).fileName().replace("[*]", "[*][*]"));
    buildLayout();
    save_->setVisible(acceptText != "Save");
    for (QTimer* timer : {&typing_, &settling_}) {
        timer->setSingleShot(true);
        timer->setInterval(formPauseMs);
    }
    connect(fields_, &KernelFields::edited, &typing_, qOverload<>(&QTimer::start));
    connect(fields_, &KernelFields::proposalWanted, this, &KernelForm::proposeAgain);
    connect(&typing_, &QTimer::timeout, this, &KernelForm::validate);
    // The folder is watched too, since an editor may replace the file, and so end the watch on it.
    connect(&watcher_, &QFileSystemWatcher::fileChanged, &settling_, qOverload<>(&QTimer::start));
    connect(&watcher_, &QFileSystemWatcher::directoryChanged, &settling_, qOverload<>(&QTimer::start));
    connect(&settling_, &QTimer::timeout, this, &KernelForm::reread);
    connect(check_, &QPushButton::clicked, this, &KernelForm::pressCheck);
    connect(save_, &QPushButton::clicked, this, [this] { save([this] { report("Saved " + file_); }); });
    connect(acceptButton(), &QPushButton::clicked, this, [this] { save([this] { accept(); }); });
    connect(report_, &QListWidget::itemActivated, this, &KernelForm::openPlace);
    begin(path);
}

void KernelForm::buildLayout() {
    QPushButton* edit = makeButton("Open in E&ditor", "openKernelSource");
    QPushButton* editFile = makeButton("Edit as Te&xt", "openKernelFile");
    edit->setToolTip("The source, at the line of the chosen message.");
    check_->setToolTip("Saves the file, then builds, checks and times the baseline.");
    connect(edit, &QPushButton::clicked, this, &KernelForm::openPlace);
    connect(editFile, &QPushButton::clicked, this, [this] {
        if (const QString problem = openInEditor(file_); !problem.isEmpty()) {
            messages()->showProblem(problem);
        }
    });
    // Fixed heights, so that no message moves a control.
    const int line = fontMetrics().lineSpacing();
    verdict_->setFixedHeight(2 * line + 4);
    report_->setFixedHeight(5 * line + 8);
    report_->setWordWrap(true);
    report_->setTextElideMode(Qt::ElideNone);
    report_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    report_->setVerticalScrollMode(QAbstractItemView::ScrollPerPixel);
    layOut({{fields_, 1}, hbox({{verdict_, 1}, check_, edit, editFile, save_}, 8), report_}, 8, "Close");
    takeWidth(74);
}

void KernelForm::takeWidth(int lines) {
    const QPoint centre = geometry().center();
    resize((QSize(lines, 41) * fontMetrics().height())
               .boundedTo(screen()->availableSize() - QSize(40, 80))
               .boundedTo({1600, 900}));
    if (isVisible()) {
        move(pos() + centre - geometry().center());
    }
}

ProblemHandler KernelForm::complaint() {
    return [this](const QString& problem) { messages()->showProblem(problem); };
}

std::filesystem::path KernelForm::source() const {
    return enginePath(file_).parent_path() / pathFromText(saved_.source);
}

void KernelForm::begin(const QString& path) {
    fields_->setEnabled(false);
    showVerdict("Reading " + QFileInfo(path).fileName() + "…", false);
    const auto propose = [source = enginePath(path), file = file_] {
        return isKernelSource(source) && !QFileInfo::exists(file) ? writeProposal(source, "", usersTools())
                                                                  : Proposal();
    };
    fetchInBackground(
        this, propose,
        [this](const Proposal& proposal) {
            showNotes(proposal);
            watcher_.addPath(QFileInfo(file_).absolutePath());
            reread();
        },
        [this](const QString& problem) {
            showVerdict({}, false);
            messages()->showProblem(problem);
        });
}

void KernelForm::reread() {
    if (QFileInfo::exists(file_) && !watcher_.files().contains(file_)) {
        watcher_.addPath(file_);
    }
    const auto read = [file = enginePath(file_)] {
        std::string text = SettingsText(file).text;
        // What is not TOML is refused here, and the fields stay as they are.
        const bool isUnseen = draftOf(text).program && text != newProgramText && !holdsTrustedCommands(file);
        return std::pair(std::move(text), isUnseen);
    };
    const auto take = [this](const std::pair<std::string, bool>& found) {
        hasUnseenCommands_ = found.first == text_ ? hasUnseenCommands_ : found.second;
        adopt(found.first);
    };
    if (!isSaving_) {
        fetchInBackground(reading_.restart(), read, take, complaint());
    }
}

void KernelForm::adopt(const std::string& text) {
    const bool isFirst = !text_;
    messages()->hide();
    if (text != text_) {
        KernelDraft merged = draftOf(text);
        try {
            merged = isFirst ? merged : draftOf(withChanges(text, saved_, fields_->draft()));
        } catch (const InputError& error) {
            messages()->showProblem("The file has changed on disk, and what was typed here no longer fits it. " +
                                    Problem(error).text);
        }
        text_ = text;
        saved_ = draftOf(text);
        fields_->present(merged);
    }
    if (isFirst && saved_.program) {
        fields_->setEnabled(true);
        presentAsProgram();
    } else if (isFirst) {
        fields_->setEnabled(true);
        findChild<QWidget*>("entry")->setFocus();
        findChoices();
    }
    // The source may be what has changed.
    validate();
}

void KernelForm::presentAsProgram() {
    findChild<QWidget*>("runCommand")->setFocus();
    findChild<QWidget*>("openKernelSource")->hide();
    takeWidth(86);
    setChecking(false);
    check_->setMinimumWidth(check_->sizeHint().width());
    check_->setToolTip("Saves the file, then runs its commands with each knob's first or default value.");
    report_->clear();
    report_->setFixedHeight(3 * fontMetrics().lineSpacing() + 8);
    report("“Try the baseline” runs the commands, and shows the score that it finds in their output.");
}

void KernelForm::findChoices() {
    const auto compilers = [] {
        QList<std::pair<QString, QString>> found;
        for (const auto& [name, compiler] : installedCompilers(usersTools(), hostTarget())) {
            found.emplaceBack(qtText(name), qtText(compiler.version));
        }
        return found;
    };
    fetchInBackground(this, compilers, [this](const auto& found) { fields_->offerCompilers(found); }, complaint());
    if (knowsEntries_) {
        return;
    }
    // Without libclang or a source, there is only the entry that the file names.
    fetchInBackground(
        this, [file = source()] { return proposeFor(file, "", usersTools()); },
        [this](const Proposal& proposal) { offerEntriesOf(proposal); }, [](const Problem&) {});
}

void KernelForm::offerEntriesOf(const Proposal& proposal) {
    QStringList names{qtText(proposal.entry)};
    for (const std::string& other : proposal.otherEntries) {
        names << qtText(other);
    }
    knowsEntries_ = true;
    fields_->offerEntries(names);
}

bool KernelForm::hasUnsavedChanges() const {
    try {
        return text_ && withChanges(*text_, saved_, fields_->draft()) != *text_;
    } catch (const InputError&) {
        return true;
    }
}

void KernelForm::reject() {
    if (!hasUnsavedChanges()) {
        QDialog::reject();
        return;
    }
    auto* question = new QMessageBox(QMessageBox::NoIcon, "Tunewright", "Save the changes to the kernel file?",
                                     QMessageBox::Save | QMessageBox::Discard | QMessageBox::Cancel, this);
    question->setAttribute(Qt::WA_DeleteOnClose);
    question->button(QMessageBox::Save)->setObjectName("saveChanges");
    question->button(QMessageBox::Discard)->setObjectName("discardChanges");
    connect(question, &QDialog::finished, this, [this](int answer) {
        if (answer == QMessageBox::Save) {
            save([this] { done(Rejected); });
        } else if (answer == QMessageBox::Discard) {
            done(Rejected);
        }
    });
    question->open();
}

void KernelForm::validate() {
    const auto read = [file = enginePath(file_), text = *text_, before = saved_, after = fields_->draft()] {
        const std::vector<KernelFile> sizes = readKernelSizes(file, withChanges(text, before, after));
        return concat(textOf(sizeOfSpace(sizes.front().space)),
                      sizes.size() > 1 ? concat(" at the first of ", sizes.size(), " sizes") : "", ". ",
                      join(sizes.front().notices, " "));
    };
    fetchInBackground(
        validating_.restart(), read, [this](const std::string& size) { showVerdict(qtText(trimmed(size)), true); },
        [this](const QString& mistake) { showVerdict(withoutPlace(mistake), false); });
}

void KernelForm::showVerdict(const QString& text, bool isSound) {
    verdict_->setText(text);
    verdict_->setToolTip(plainToolTip(text));
    setRole(verdict_, isSound || !text_ ? "" : "failure");
    acceptButton()->setEnabled(isSound);
    check_->setEnabled(isSound || isChecking_);
    save_->setEnabled(text_.has_value());
}

void KernelForm::proposeAgain() {
    const auto take = [this](const Proposal& proposal) {
        const KernelDraft proposed = draftOf(proposal.text);
        KernelDraft draft = fields_->draft();
        draft.source = portableText(pathFromText(saved_.source).replace_filename(pathFromText(proposed.source)));
        draft.entry = proposed.entry;
        draft.scope = proposed.scope;
        draft.reference = proposed.reference;
        draft.flop = proposed.flop;
        draft.problem = proposed.problem;
        draft.block = proposed.block;
        draft.perBlock = proposed.perBlock;
        draft.arguments = proposed.arguments;
        for (const KnobDraft& knob : proposed.knobs) {
            if (std::ranges::count(draft.knobs, knob.name, &KnobDraft::name) == 0) {
                draft.knobs.push_back({knob.name, knob.kind, knob.values});
            }
        }
        fields_->present(draft);
        showNotes(proposal);
        validate();
    };
    validating_.abandon();
    showVerdict("Reading " + qtText(saved_.source) + "…", false);
    setRole(verdict_, "");
    fetchInBackground(
        proposing_.restart(),
        [file = source(), entry = fields_->draft().entry] {
            Proposal proposal = proposeFor(file, entry, usersTools());
            writeAdapter(file, proposal);
            return proposal;
        },
        take,
        [this](const QString& problem) {
            messages()->showProblem(problem);
            validate();
        });
}

void KernelForm::save(const std::function<void()>& then) {
    if (std::exchange(isSaving_, true)) {
        return;
    }
    reading_.abandon();
    // What was typed meanwhile would be lost.
    fields_->setEnabled(false);
    const auto write = [file = enginePath(file_), before = saved_, typed = fields_->draft(), last = *text_] {
        // If it was deleted meanwhile, it comes back.
        SettingsText kernel(file, SettingsText::IfMissing::Empty);
        const std::string changed = withChanges(kernel.text.empty() ? last : kernel.text, before, typed);
        if (std::exchange(kernel.text, changed) != changed) {
            kernel.save();
        }
        return changed;
    };
    fetchInBackground(
        this, write,
        [this, then](const std::string& text) {
            isSaving_ = false;
            text_ = text;
            saved_ = draftOf(text);
            fields_->present(saved_);
            fields_->setEnabled(true);
            messages()->hide();
            validate();
            then();
        },
        [this](const QString& problem) {
            isSaving_ = false;
            fields_->setEnabled(true);
            messages()->showProblem(problem);
        });
}

void KernelForm::pressCheck() {
    if (isChecking_) {
        checking_.abandon();
        setChecking(false);
        report_->clear();
        report("The baseline was stopped.");
    } else {
        save([this] { saved_.program ? trustThenCheck() : check(); });
    }
}

void KernelForm::trustThenCheck() {
    const auto ask = [this](const std::string& commands) {
        const auto answer = [this, commands](bool trusted) {
            if (trusted) {
                trustCommands(commands);
                hasUnseenCommands_ = false;
                check();
            }
        };
        hasUnseenCommands_ && !areTrusted(commands) ? askToTrust(this, qtText(commands), answer) : answer(true);
    };
    fetchInBackground(
        checking_.restart(), [file = enginePath(file_)] { return commandsToShow(file); }, ask, complaint());
}

void KernelForm::setChecking(bool isChecking) {
    if (saved_.program) {
        isChecking_ = isChecking;
        check_->setText(isChecking ? "S&top" : "&Try the baseline");
        check_->setEnabled(isChecking || acceptButton()->isEnabled());
    }
}

void KernelForm::check() {
    report_->clear();
    report(saved_.program ? "Running the baseline…" : "Building and checking the baseline…");
    setChecking(true);
    QObject* context = checking_.restart();
    const auto showOutput = [this](const std::string& printed) { fields_->program()->showOutput(qtText(printed)); };
    showOutput({});
    const auto work = [file = enginePath(file_), watcher = checking_.watcher(),
                       onOutput = checking_.relay(showOutput)] {
        Settings settings;
        if (const std::filesystem::path own = settingsFileOf({}); !own.empty()) {
            applySettingsFile(own, settings);
        }
        return checkBaseline(file, settings.options, watcher, onOutput);
    };
    fetchInBackground(
        context, work, [this](const BaselineCheck& check) { showCheck(check); },
        [this](const QString& problem) {
            setChecking(false);
            report_->clear();
            report(problem);
        });
}

void KernelForm::showCheck(const BaselineCheck& check) {
    const Outcome& outcome = check.trial.outcome;
    setChecking(false);
    report_->clear();
    fields_->program()->showOutput(qtText(outcome.log));
    if (outcome.ok()) {
        const QString result =
            (check.unit.ofTime ? "takes " : "scores ") + scoreText(check.unit.score(check.trial.seconds.value_or(0)));
        report(factOf(outcome, fact::unchecked).empty() ? "The baseline passes the check, and " + result + '.'
                                                        : "The baseline " + result + ". Nothing checks its output.");
        return;
    }
    const Diagnostic first = firstError(check.diagnostics).value_or(Diagnostic());
    report("The baseline fails. " + statusText(outcome.status) +
               (first.line > 0 ? ":" : ": " + windowText(storedMessage(outcome.message))),
           first);
    for (const Diagnostic& diagnostic : check.diagnostics) {
        report(qtText(textOf(diagnostic)), diagnostic);
    }
    report_->scrollToTop();
}

void KernelForm::showNotes(const Proposal& proposal) {
    report_->clear();
    for (const std::string& need : proposal.fillIn) {
        report("To fill in: " + qtText(need));
    }
    for (const std::string& note : proposal.notes) {
        report(qtText(note));
    }
    if (report_->count() == 0) {
        report(proposal.entry.empty()
                   ? "“Check baseline” builds the baseline, checks it and times it."
                   : "This was proposed from the source. Make the scalars and ranges those of your real problem.");
    }
    if (!proposal.entry.empty()) {
        offerEntriesOf(proposal);
    }
    report_->scrollToTop();
}

void KernelForm::report(const QString& text, const Diagnostic& place) {
    auto* item = new QListWidgetItem(text, report_);
    item->setData(placeFileRole, qtText(place.file));
    item->setData(placeLineRole, place.line);
    report_->scrollToItem(item);
}

void KernelForm::openPlace() {
    const QListWidgetItem* item = report_->currentItem() != nullptr ? report_->currentItem() : report_->item(0);
    const int line = item != nullptr ? item->data(placeLineRole).toInt() : 0;
    const QFileInfo own(saved_.program ? file_ : qtPath(source()));
    // A compiler's paths start from the source's folder. The wrapper that it may name is gone by now.
    const QString named = line > 0 ? own.dir().absoluteFilePath(item->data(placeFileRole).toString()) : QString();
    const QString problem = QFileInfo::exists(named) ? openInEditor(named, line) : openInEditor(own.filePath());
    if (!problem.isEmpty()) {
        messages()->showProblem(problem);
    }
}

} // namespace tw::ui
