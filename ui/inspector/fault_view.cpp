#include "ui/inspector/fault_view.h"

#include "engine/actions/inspect/explanation.h"
#include "engine/base/text.h"
#include "engine/trial/facts.h"
#include "ui/common/widgets.h"

#include "ui/session/study_controller.h"

#include <QPlainTextEdit>
#include <QPushButton>
#include <QScrollArea>
#include <QTimer>

#include <algorithm>
#include <utility>

namespace tw::ui {
namespace {

/// Once the layouts have settled.
void scrollIntoView(QWidget* section) {
    QTimer::singleShot(50, section, [section] {
        for (QWidget* parent = section; parent != nullptr; parent = parent->parentWidget()) {
            if (auto* area = qobject_cast<QScrollArea*>(parent)) {
                const int half = std::min(section->height(), area->viewport()->height()) / 2;
                area->ensureVisible(0, section->mapTo(area->widget(), QPoint(0, half)).y(), 0, half);
                return;
            }
        }
    });
}

} // namespace

FaultView::FaultView(StudyController* controller, const Trial& trial, Handlers handlers)
    : controller_(controller), trial_(trial.id), handlers_(std::move(handlers)), stack_(frameOf(vbox({}))),
      report_(frameOf(vbox({}))), sanitize_(makeButton("Rerun with AddressSanitizer", "sanitize")) {
    sanitize_->setToolTip("Build this config with checks of every use of memory, and call it. Nothing is stored.");
    sanitize_->setMinimumWidth(1);
    setLayout(vbox({stack_, {sanitize_, 0, Qt::AlignLeft}, report_}, 6));
    connect(sanitize_, &QPushButton::clicked, this, &FaultView::sanitize);
    if (!factOf(trial.outcome, fact::stack).empty()) {
        state_ = Stack::Unasked;
        QPushButton* find = makeButton("Find the Source Line", "findLine");
        connect(find, &QPushButton::clicked, this, [this] {
            handlers_.allowCompiling();
            findPlace();
        });
        renew(stack_)->addLayout(
            vbox({{find, 0, Qt::AlignLeft}, makeParagraph("This runs your compiler, as a trial does.", "muted")}, 4));
    }
}

QBoxLayout* FaultView::renew(QWidget* section) {
    if (QLayoutItem* old = section->layout()->itemAt(0)) {
        QWidget* content = old->widget();
        section->layout()->removeWidget(content);
        content->hide();
        content->deleteLater(); // One of its buttons may have been clicked just now.
    }
    QBoxLayout* layout = vbox({}, 4);
    section->layout()->addWidget(frameOf(layout));
    return layout;
}

void FaultView::findPlace(std::function<void(std::optional<SourcePlace>)> then) {
    waiting_ = then ? std::move(then) : std::move(waiting_);
    const auto settle = [this] {
        state_ = Stack::Settled;
        if (const auto waiting = std::exchange(waiting_, {})) {
            waiting(place_);
        }
    };
    if (state_ == Stack::Settled) {
        settle();
    } else if (std::exchange(state_, Stack::Awaited) == Stack::Unasked) {
        renew(stack_)->addWidget(makeParagraph("Finding the source line…", "muted"));
        controller_->query(
            work_.context(),
            [trial = trial_, options = InspectionOptions{{}, work_.watcher()}](const Study& study) {
                return stackOfTrial(study, trial, options);
            },
            [this, settle](const SourceStack& stack) {
                showStack(renew(stack_), stack);
                settle();
            },
            [this, settle](const QString& message) {
                renew(stack_)->addWidget(named(makeParagraph(message, "muted"), "noStack"));
                settle();
            });
    }
}

void FaultView::sanitize() {
    handlers_.allowCompiling();
    sanitize_->setEnabled(false);
    renew(report_)->addWidget(makeParagraph("Building and running it…", "muted"));
    const auto conclude = [this](const QString& sentence, bool isProblem) {
        sanitize_->setEnabled(true);
        QBoxLayout* section = renew(report_);
        section->addWidget(named(makeParagraph(sentence, isProblem ? "failure" : ""), "sanitizerSummary"));
        scrollIntoView(report_);
        return section;
    };
    controller_->query(
        work_.context(),
        [trial = trial_, options = InspectionOptions{{}, work_.watcher()}](const Study& study) {
            return sanitizeTrial(study, trial, options);
        },
        [this, conclude](const SanitizerReport& report) {
            QBoxLayout* section = conclude(qtText(report.summary), report.foundError);
            showStack(section, report.stack);
            if (const std::string_view text = trimmed(report.text); !text.empty()) {
                QPlainTextEdit* box = named(makeCodeBox(8), "sanitizerReport", "AddressSanitizer's report");
                box->setLineWrapMode(QPlainTextEdit::NoWrap);
                box->setPlainText(qtText(text));
                section->addLayout(hbox({{makeHeading("Report"), 1}, makeCopyButton(box, "Copy the report")}));
                section->addWidget(box);
            }
        },
        [conclude](const QString& message) { conclude(message, true); });
}

void FaultView::showStack(QBoxLayout* section, const SourceStack& stack) {
    if (stack.place) {
        place_ = SourcePlace{qtText(stack.place->file), stack.place->line};
    }
    if (const QStringList lines = qtText(stack.sourceText).split('\n'); stack.place && place_->line <= lines.size()) {
        const QString line = lines[place_->line - 1].trimmed();
        QPlainTextEdit* box = makeCodeBox(static_cast<int>(std::min<qsizetype>(line.size() / 28 + 1, 5)));
        box->setPlainText(line);
        section->addWidget(named(box, "faultLine", "The line that failed"));
    }
    for (const StackFrame& frame : stack.frames) {
        const QString name = qtText(nameOf(frame));
        if (frame.line > 0) {
            const SourcePlace place{qtText(frame.file), frame.line};
            const QString remark = &frame == &stack.frames.front() ? "It failed here, in " : "It was called here, in ";
            section->addLayout(makePlaceLinks(
                qtText(placeOf(frame)), place.file, "stackFrame",
                [this, place, text = remark + name + '.'] { handlers_.show(place, text); },
                [this, place] { handlers_.edit(place); }));
        }
        QLabel* function = named(makeParagraph("in " + name, "muted"), "frameFunction");
        function->setToolTip(plainToolTip(name));
        section->addWidget(function);
    }
    if (!stack.caveat.empty()) {
        section->addWidget(makeParagraph(qtText(stack.caveat), "muted"));
    }
}

} // namespace tw::ui
