#include "ui/dialogs/fields.h"

#include "ui/common/widgets.h"

#include <QComboBox>
#include <QDialogButtonBox>
#include <QFormLayout>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QSpinBox>

#include <cmath>

namespace tw::ui {
namespace {

enum BudgetUnit { Seconds, Minutes, Trials, TrialsPerTask };
constexpr int largestAmount = 1'000'000;

} // namespace

void chooseFile(QWidget* parent, const QString& title, QFileDialog::FileMode mode, const QString& filter,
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
    dialog->open();
}

QLayout* withBrowseButton(QLineEdit* field, const std::function<void()>& browse) {
    QPushButton* button = named(makeButton("Browse…", ""), "browse", "Browse: " + field->accessibleName());
    QObject::connect(button, &QPushButton::clicked, field, browse);
    auto* row = new QHBoxLayout;
    row->setSpacing(8);
    row->addWidget(field, 1);
    row->addWidget(button);
    return row;
}

QString pathIn(const QLineEdit* field) {
    QString path = QDir::fromNativeSeparators(field->text().trimmed());
    if (path.startsWith("~/")) {
        path.replace(0, 1, QDir::homePath());
    }
    return path.isEmpty() ? path : QDir::toNativeSeparators(QDir::current().absoluteFilePath(path));
}

QWidget* dialogButtons(QDialog* dialog, QPushButton* accept, const QString& rejectText) {
    auto* buttons = new QDialogButtonBox;
    buttons->addButton(accept, QDialogButtonBox::AcceptRole);
    buttons->addButton(makeButton(rejectText, "cancel"), QDialogButtonBox::RejectRole);
    accept->setDefault(true);
    QObject::connect(buttons, &QDialogButtonBox::rejected, dialog, &QDialog::reject);
    return buttons;
}

QWidget* commandLineBox(QPlainTextEdit* command) {
    auto* box = new QWidget;
    auto* layout = new QGridLayout(box);
    layout->setContentsMargins({});
    layout->setVerticalSpacing(2);
    layout->addWidget(makeHeading("The same on the command line"), 0, 0);
    layout->addWidget(makeCopyButton(command, "Copy the command line"), 0, 1, Qt::AlignRight);
    layout->addWidget(command, 1, 0, 1, 2);
    return box;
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

BudgetField::BudgetField()
    : amount_(named(new QSpinBox, "amount", "Budget")), unit_(named(new QComboBox, "unit", "Unit of the budget")) {
    amount_->setRange(1, largestAmount);
    unit_->addItems({"seconds", "minutes", "trials in all", "trials a task"});
    auto* layout = new QHBoxLayout(this);
    layout->setContentsMargins({});
    layout->addWidget(amount_);
    layout->addWidget(unit_, 1);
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

BudgetDialog::BudgetDialog(const Budget& suggestion, QWidget* parent) : QDialog(parent), field_(new BudgetField) {
    setWindowTitle("Tune More");
    setObjectName("budgetDialog");
    setAttribute(Qt::WA_DeleteOnClose);
    field_->setBudget(suggestion);
    QPushButton* add = makeButton("Add to the budget", "add", "primary");
    connect(add, &QPushButton::clicked, this, &QDialog::accept);

    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(18, 16, 18, 14);
    layout->setSpacing(12);
    layout->addWidget(makeLabel("The search carries on from what it has learnt, for another:"));
    layout->addWidget(field_);
    layout->addWidget(dialogButtons(this, add));
    layout->setSizeConstraint(QLayout::SetFixedSize);
    field_->setFocus();
}

} // namespace tw::ui
