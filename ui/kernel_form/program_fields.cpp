#include "ui/kernel_form/program_fields.h"

#include "engine/toolchains/programs/transcript.h"
#include "ui/common/format.h"
#include "ui/common/widgets.h"
#include "ui/dialogs/fields.h"

#include <QComboBox>
#include <QFormLayout>
#include <QLineEdit>
#include <QPlainTextEdit>

namespace tw::ui {

ProgramFields::ProgramFields() : output_(named(new QPlainTextEdit, "baselineOutput", "What the baseline printed")) {
    styleAsCode(output_);
    output_->setPlaceholderText("The baseline's output appears here.");
    output_->setMinimumHeight(3 * fontMetrics().lineSpacing());
    QFormLayout* form = makeForm();
    form->setContentsMargins({});
    form->setVerticalSpacing(4);
    addField(
        form, "&Build",
        fieldFor("buildCommand", "Build", "Optional, such as cc {FLAGS} main.c -o {dir}/main", &ProgramDraft::build));
    QLineEdit* run = fieldFor("runCommand", "Run", "Such as ./solver --level {LEVEL}", &ProgramDraft::run);
    addField(form, "&Run", run,
             hbox({{run, 1},
                   choiceFor("runKey", "How it runs", {{"Each time", "run"}, {"Kept alive", "serve"}},
                             &ProgramDraft::runKey)},
                  4));
    addField(form, "&Environment",
             fieldFor("environment", "Environment", "Optional, such as OMP_NUM_THREADS={THREADS}",
                      &ProgramDraft::environment));
    addField(form, "Te&mplates",
             fieldFor("templates", "Templates", "Optional, such as config.h.in", &ProgramDraft::templates));
    QLineEdit* score =
        fieldFor("scorePattern", "Score", R"(The wall time, or such as rate: (\S+))", &ProgramDraft::score);
    QLineEdit* unit = fieldFor("scoreUnit", "Unit", "Unit", &ProgramDraft::unit);
    unit->setFixedWidth(5 * fontMetrics().height());
    addField(
        form, "Sc&ore", score,
        hbox(
            {{score, 1}, unit, choiceFor("goal", "Goal", {{"Least", "min"}, {"Greatest", "max"}}, &ProgramDraft::goal)},
            4));
    addField(
        form, "Same o&utput",
        fieldFor("sameOutput", "Same output", "stdout, or a file that must equal the baseline's", &ProgramDraft::same));
    addField(
        form, "C&heck",
        fieldFor("checkCommand", "Check", "Optional: a command that fails on a wrong output", &ProgramDraft::check));
    controls_ << output_;
    auto* hint = new ElidedLabel("muted");
    hint->setText("{KNOB} is a value, and {dir} the trial's own folder. No shell reads them.");
    hint->setToolTip(plainToolTip(hint->text()));
    setLayout(vbox({hbox({makeHeading("Commands"), {hint, 1}}, 8, {0, 3, 0, 5}), form, {output_, 1}}, 4));
}

QLineEdit* ProgramFields::fieldFor(const char* object, const QString& spoken, const QString& hint,
                                   std::string ProgramDraft::* member) {
    auto* field = named(new QLineEdit, object, spoken);
    field->setPlaceholderText(hint);
    connect(field, &QLineEdit::textChanged, field,
            [field](const QString& whole) { field->setToolTip(whole.isEmpty() ? whole : plainToolTip(whole)); });
    connect(field, &QLineEdit::textEdited, this, [this, member](const QString& typed) {
        draft_.*member = typed.toStdString();
        emit edited();
    });
    controls_ << field;
    return texts_.emplace_back(field, member).first;
}

QComboBox* ProgramFields::choiceFor(const char* object, const QString& spoken,
                                    const QList<std::pair<QString, QString>>& choices,
                                    std::string ProgramDraft::* member) {
    auto* box = named(new QComboBox, object, spoken);
    for (const auto& [title, value] : choices) {
        box->addItem(title, value);
    }
    connect(box, &QComboBox::activated, this, [this, box, member] {
        draft_.*member = box->currentData().toString().toStdString();
        emit edited();
    });
    controls_ << box;
    return choices_.emplace_back(box, member).first;
}

void ProgramFields::present(const ProgramDraft& draft) {
    draft_ = draft;
    for (const auto& [field, member] : texts_) {
        field->setText(qtText(draft.*member));
        field->setCursorPosition(0);
    }
    for (const auto& [box, member] : choices_) {
        box->setCurrentIndex(box->findData(qtText(draft.*member)));
    }
}

void ProgramFields::showOutput(const QString& output) {
    output_->setPlainText(output);
    QTextCursor cursor(output_->document());
    cursor.movePosition(QTextCursor::End);
    const QRegularExpression pattern = scorePattern(draft_.score);
    if (!draft_.score.empty() && pattern.isValid()) {
        for (const QRegularExpressionMatch& match : pattern.globalMatch(output_->toPlainText())) {
            const int group = std::min(match.lastCapturedIndex(), 1);
            cursor.setPosition(static_cast<int>(match.capturedStart(group)));
            cursor.setPosition(static_cast<int>(match.capturedEnd(group)), QTextCursor::KeepAnchor);
        }
    }
    output_->setTextCursor(cursor);
}

} // namespace tw::ui
