#include "ui/dialogs/fields.h"

#include <QComboBox>
#include <QDialogButtonBox>
#include <QFormLayout>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QSpinBox>

#include <algorithm>
#include <cmath>

namespace tw::ui {
namespace {

enum BudgetUnit { Seconds, Minutes, Trials, TrialsPerTask };
constexpr int largestAmount = 1'000'000;

} // namespace

QFileDialog* chooseFile(QWidget* parent, const QString& title, QFileDialog::FileMode mode, const QString& filter,
                        const QString& start, const std::function<void(const QString&)>& chosen) {
    auto* dialog = new QFileDialog(parent, title, start, filter);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setFileMode(mode);
    dialog->setAcceptMode(mode == QFileDialog::AnyFile ? QFileDialog::AcceptSave : QFileDialog::AcceptOpen);
    dialog->setOption(QFileDialog::ShowDirsOnly, mode == QFileDialog::Directory);
    // Choosing writes nothing yet, and a study is never overwritten.
    dialog->setOption(QFileDialog::DontConfirmOverwrite);
    QObject::connect(dialog, &QDialog::accepted, parent,
                     [dialog, chosen] { chosen(QDir::toNativeSeparators(dialog->selectedFiles().value(0))); });
    // Through the event loop, so that the caller can still adjust it.
    QMetaObject::invokeMethod(dialog, [dialog] { dialog->open(); }, Qt::QueuedConnection);
    return dialog;
}

void chooseFiles(QWidget* parent, const QString& title, const QString& filter, const QString& start,
                 const std::function<void(const QStringList&)>& chosen) {
    const QFileDialog* dialog =
        chooseFile(parent, title, QFileDialog::ExistingFiles, filter, start, [](const QString&) {});
    QObject::connect(dialog, &QFileDialog::filesSelected, parent, chosen);
}

void offerToLocateModel(MessageBar* bar, const Problem& problem, const std::function<void(const QString&)>& located) {
    if (problem.code == "model_moved" || problem.code == "model_changed" || problem.code == "no_model") {
        bar->offer("Locate the model…", [bar, located] {
            chooseFile(bar, "Locate the Model", QFileDialog::ExistingFile, "ONNX models (*.onnx);;All files (*)", {},
                       located);
        });
    }
}

QLayout* withBrowseButton(QLineEdit* field, const std::function<void()>& browse) {
    QPushButton* button = named(makeButton("Browse…", ""), "browse", "Browse: " + field->accessibleName());
    QObject::connect(button, &QPushButton::clicked, field, browse);
    return hbox({{field, 1}, button}, 8);
}

QString pathIn(const QLineEdit* field) {
    QString path = QDir::fromNativeSeparators(field->text().trimmed());
    if (path.startsWith("~/")) {
        path.replace(0, 1, QDir::homePath());
    }
    return path.isEmpty() ? path : QDir::toNativeSeparators(QDir::current().absoluteFilePath(path));
}

QWidget* commandLineBox(QPlainTextEdit* command) {
    QPushButton* copy = makeCopyButton(command, "Copy the command line");
    return frameOf(vbox({hbox({{makeHeading("The same on the command line"), 1}, copy}), command}, 2));
}

QFormLayout* makeForm() {
    auto* form = new QFormLayout;
    form->setFieldGrowthPolicy(QFormLayout::AllNonFixedFieldsGrow);
    form->setHorizontalSpacing(12);
    form->setVerticalSpacing(8);
    return form;
}

void addField(QFormLayout* form, const QString& title, QWidget* field, QLayout* row) {
    QLabel* label = makeLabel(title);
    label->setBuddy(field);
    // Qt measures a title with kerning but draws it in pieces around the underlined letter, which would clip "Tuner".
    QFont font = label->font();
    font.setKerning(false);
    label->setFont(font);
    // A form sets a label above the middle of a field as tall as ours.
    label->setMinimumHeight(row != nullptr ? row->sizeHint().height() : field->sizeHint().height());
    row != nullptr ? form->addRow(label, row) : form->addRow(label, field);
}

Dialog::Dialog(QWidget* parent, const QString& title, const char* object, const char* messageObject,
               QPushButton* accept)
    : QDialog(parent), messages_(new MessageBar(messageObject, false)), accept_(accept) {
    setWindowTitle(title);
    setObjectName(object);
    setAttribute(Qt::WA_DeleteOnClose);
}

void Dialog::layOut(std::vector<Part> parts, int spacing, const QString& rejectText) {
    auto* buttons = new QDialogButtonBox;
    buttons->addButton(accept_, QDialogButtonBox::AcceptRole);
    buttons->addButton(makeButton(rejectText, "cancel"), QDialogButtonBox::RejectRole);
    accept_->setDefault(true);
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
    footer_ = vbox({{messages_, 1}, buttons}, 8);
    if (!messages_->objectName().isEmpty()) {
        messages_->reserve(3);
    }
    parts.emplace_back(footer_);
    setLayout(vbox(parts, spacing, {18, 16, 18, 14}));
}

void Dialog::showEvent(QShowEvent* event) {
    if (footer_ != nullptr && width() >= 52 * fontMetrics().height()) {
        footer_->setDirection(QBoxLayout::LeftToRight);
    }
    QDialog::showEvent(event);
}

BudgetField::BudgetField()
    : amount_(named(new QSpinBox, "amount", "Budget")), unit_(named(new QComboBox, "unit", "Unit of the budget")) {
    amount_->setRange(1, largestAmount);
    unit_->addItems({"seconds", "minutes", "trials in all", "trials a task"});
    setLayout(hbox({amount_, {unit_, 1}}));
    setFocusProxy(amount_);
    connect(amount_, &QSpinBox::valueChanged, this, &BudgetField::changed);
    connect(unit_, &QComboBox::currentIndexChanged, this, &BudgetField::changed);
}

Budget BudgetField::budget() const {
    switch (unit_->currentIndex()) {
    case Seconds:
        return {.seconds = amount_->value()};
    case Minutes:
        return {.seconds = 60.0 * amount_->value()};
    case Trials:
        return {.trials = amount_->value()};
    default:
        return {.trialsPerTask = amount_->value()};
    }
}

void BudgetField::setBudget(const Budget& budget) {
    const auto show = [this](BudgetUnit unit, double amount) {
        unit_->setCurrentIndex(unit);
        amount_->setValue(static_cast<int>(std::min<double>(amount, largestAmount)));
    };
    if (budget.trials && !budget.seconds) {
        show(Trials, static_cast<double>(*budget.trials));
    } else if (budget.trialsPerTask && !budget.seconds) {
        show(TrialsPerTask, static_cast<double>(*budget.trialsPerTask));
    } else if (const double seconds = budget.seconds.value_or(60); seconds > 60 && std::fmod(seconds, 60) == 0) {
        show(Minutes, seconds / 60);
    } else {
        show(Seconds, seconds);
    }
}

} // namespace tw::ui
