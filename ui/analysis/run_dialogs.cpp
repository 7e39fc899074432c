#include "engine/actions/runs/run_changes.h"
#include "ui/analysis/runs.h"
#include "ui/common/job.h"
#include "ui/common/theme.h"
#include "ui/dialogs/fields.h"
#include "ui/session/study_controller.h"

#include <QComboBox>
#include <QDialogButtonBox>
#include <QFormLayout>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QSyntaxHighlighter>

namespace tw::ui {
namespace {

/// Added lines are blue and removed ones orange, which colour-blind readers tell apart too.
class RunDiffHighlighter : public QSyntaxHighlighter {
public:
    using QSyntaxHighlighter::QSyntaxHighlighter;

protected:
    void highlightBlock(const QString& line) override {
        QTextCharFormat format;
        if ((line.startsWith("--- ") || line.startsWith("+++ ")) && line.contains("\trun ")) {
            format.setFontWeight(QFont::Bold);
        } else if (line.startsWith('@')) {
            format.setForeground(colors().muted);
        } else if (line.startsWith('+') || line.startsWith('-')) {
            format.setForeground(line.startsWith('+') ? colors().accent : colors().failure);
            format.setBackground(line.startsWith('+') ? colors().accentWash : colors().failureWash);
        }
        setFormat(0, static_cast<int>(line.size()), format);
    }
};

class RunDiffDialog : public QDialog {
public:
    RunDiffDialog(StudyController* controller, QWidget* parent, const std::vector<RunRow>& rows, const RunRow& row)
        : QDialog(parent), controller_(controller) {
        setWindowTitle("Difference Between Two Runs' Sources");
        setObjectName("runDiffDialog");
        setAttribute(Qt::WA_DeleteOnClose);
        styleAsCode(diff_);
        diff_->setLineWrapMode(QPlainTextEdit::NoWrap);
        diff_->setTabChangesFocus(true);
        for (const auto& [choice, id] :
             {std::pair(from_, row.previous == 0 ? row.run.id : row.previous), std::pair(to_, row.run.id)}) {
            for (const RunRow& one : rows) {
                choice->addItem(runTitle(one), qlonglong{one.run.id});
            }
            choice->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
            choice->setCurrentIndex(choice->findData(qlonglong{id}));
            connect(choice, &QComboBox::currentIndexChanged, this, &RunDiffDialog::compare);
        }
        auto* buttons = new QDialogButtonBox;
        buttons->addButton(makeCopyButton(diff_, "Copy the difference"), QDialogButtonBox::ActionRole);
        buttons->addButton(makeButton("Close", "closeRunDiff"), QDialogButtonBox::RejectRole);
        connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
        setLayout(
            vbox({hbox({makeLabel("From"), {from_, 1}, makeLabel("to"), {to_, 1}}, 8), summary_, {diff_, 1}, buttons},
                 8, {18, 16, 18, 14}));
        connect(controller, &StudyController::statusChanged, this, [this, file = controller->file()] {
            if (controller_->file() != file) {
                close();
            }
        });
        resize(QSize(860, 560).boundedTo(parent->window()->size()));
        compare();
    }

protected:
    void changeEvent(QEvent* event) override {
        QDialog::changeEvent(event);
        if (event->type() == QEvent::PaletteChange) {
            highlighter_->rehighlight();
        }
    }

private:
    void compare() {
        const auto present = [this](const QString& summary, const QString& diff) {
            summary_->setText(summary);
            diff_->setPlainText(diff);
        };
        const std::int64_t from = from_->currentData().toLongLong(), to = to_->currentData().toLongLong();
        controller_->query(
            reading_.restart(), [from, to](const Study& study) { return sourceDifference(study, from, to); },
            [=](const SourceDifference& found) {
                present(found.known && from == to ? "Choose two runs to compare." : qtText(found.summary),
                        qtText(found.diff));
            },
            [present](const QString& problem) { present(problem, {}); });
    }

    StudyController* controller_;
    QComboBox* from_ = named(new QComboBox, "diffFrom", "The earlier run");
    QComboBox* to_ = named(new QComboBox, "diffTo", "The later run");
    QLabel* summary_ = named(makeParagraph(), "diffSummary");
    QPlainTextEdit* diff_ = named(new QPlainTextEdit, "runDiff", "The difference, as a unified diff");
    RunDiffHighlighter* highlighter_ = new RunDiffHighlighter(diff_->document());
    Job reading_;
};

} // namespace

QString runTitle(const RunRow& row) {
    return "Run " + QString::number(row.run.id) +
           (row.written.name.empty() ? "" : ", " + qtText(row.written.name).simplified());
}

void askForRunNote(StudyController* controller, QWidget* parent, const RunRow& row, std::function<void()> saved) {
    auto* dialog = new Dialog(parent, QString("Run %1").arg(row.run.id), "runNoteDialog", "runNoteMessage",
                              makeButton("Save", "saveRunNote", "primary"));
    auto* name = named(new QLineEdit(qtText(row.written.name)), "runName", "Name");
    auto* note = named(new QPlainTextEdit, "runNote", "Note");
    note->setPlainText(qtText(row.written.note));
    note->setTabChangesFocus(true);
    QFormLayout* form = makeForm();
    addField(form, "&Name", name);
    addField(form, "N&ote", note);
    form->labelForField(note)->setFixedHeight(name->sizeHint().height());
    dialog->layOut({{form, 1}}, 10);
    dialog->resize(30 * dialog->fontMetrics().height(), 15 * dialog->fontMetrics().height());

    // Only what was changed is written, since another program may have set the other meanwhile.
    const auto changed = [](const QString& now, const QString& before) {
        return now == before ? std::nullopt : std::optional(now.toStdString());
    };
    QObject::connect(dialog->acceptButton(), &QPushButton::clicked, dialog,
                     [=, file = controller->file(), run = row.run.id, oldName = name->text(),
                      oldNote = note->toPlainText(), saved = std::move(saved)] {
                         const std::optional<std::string> newName = changed(name->text(), oldName);
                         const std::optional<std::string> newNote = changed(note->toPlainText(), oldNote);
                         if (!newName && !newNote) {
                             dialog->accept();
                             return;
                         }
                         runInBackground(
                             dialog, [=] { setRunNote(Study(file), run, newName, newNote); },
                             [=] {
                                 saved();
                                 dialog->accept();
                             },
                             [dialog](const QString& problem) { dialog->messages()->showProblem(problem); });
                     });
    dialog->open();
    name->setFocus();
    name->selectAll();
}

void showRunDifference(StudyController* controller, QWidget* parent, const std::vector<RunRow>& rows,
                       const RunRow& row) {
    (new RunDiffDialog(controller, parent, rows, row))->show();
}

} // namespace tw::ui
