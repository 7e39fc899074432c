#include "ui/kernel_form/kernel_fields.h"

#include "engine/trial/element.h"
#include "ui/common/format.h"
#include "ui/common/widgets.h"
#include "ui/kernel_form/program_fields.h"

#include <QApplication>
#include <QCheckBox>
#include <QComboBox>
#include <QGridLayout>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QScrollArea>

#include <algorithm>
#include <utility>

namespace tw::ui {
namespace {

/// Under a row of titles, each with its column's share of the width.
QGridLayout* titledGrid(const QList<std::pair<QString, int>>& columns) {
    auto* grid = new QGridLayout;
    grid->setSpacing(4);
    for (int column = 0; const auto& [title, stretch] : columns) {
        grid->addWidget(makeLabel(title, "muted"), 0, column);
        grid->setColumnStretch(column++, stretch);
    }
    return grid;
}

void addGridRow(QGridLayout* grid, const QWidgetList& cells) {
    const int row = grid->rowCount();
    for (int column = 0; QWidget * cell : cells) {
        grid->addWidget(cell, row, column++);
    }
}

/// The old rows may be in the middle of a signal.
void showGrid(QScrollArea* area, QGridLayout* grid) {
    area->takeWidget()->deleteLater();
    area->setWidget(frameOf(vbox({grid, Filler()}, 0, {0, 0, 4, 0})));
    area->widget()->show();
}

QLabel* labelOf(const QString& title, QWidget* field) {
    QLabel* label = makeLabel(title);
    label->setBuddy(field);
    return label;
}

} // namespace

KernelFields::KernelFields()
    : entry_(named(new QComboBox, "entry", "Entry")), compiler_(named(new QComboBox, "compiler", "Compiler")),
      compare_(named(new QCheckBox("Co&mpare compilers"), "compareCompilers", "Compare compilers")),
      constraints_(named(makeCodeBox(3), "constraints", "Constraints")),
      addKnob_(makeButton("&Add knob", "addKnob", "quiet")),
      propose_(makeButton("&Propose again", "proposeAgain", "quiet")), knobs_(scrolling(new QWidget)),
      arguments_(scrolling(new QWidget)), program_(new ProgramFields) {
    constraints_->setReadOnly(false);
    constraints_->setPlaceholderText("One on each line, such as TILE * UNROLL <= 256");
    propose_->setToolTip("Reads the source again, replaces the arguments, and adds any new knobs.");
    for (QScrollArea* area : {knobs_, arguments_}) {
        area->setFocusPolicy(Qt::NoFocus);
        area->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    }
    const auto heading = [](const QString& title, const QString& hint, QWidget* button) {
        auto* note = new ElidedLabel("muted");
        note->setText(hint);
        return hbox({makeHeading(title), {note, 1}, button}, 8);
    };
    QLayout* top = topFields();
    QLayout* space = vbox({heading("Knobs", "The first values are the baseline.", addKnob_),
                           {knobs_, 1},
                           labelOf("Co&nstraints", constraints_),
                           constraints_},
                          4);
    QLayout* call = vbox(
        {heading("Arguments", "Give a scalar several values to tune several sizes.", propose_), {arguments_, 1}}, 4);
    forSource_ = {frameOf(top), frameOf(call)};
    setLayout(vbox({forSource_[0], {hbox({{space, 6}, {forSource_[1], 7}, {program_, 6}}, 20), 1}}, 12));
    program_->hide();

    connect(program_, &ProgramFields::edited, this, [this] {
        draft_.program = program_->draft();
        emit edited();
    });
    connect(constraints_, &QPlainTextEdit::textChanged, this, [this] {
        draft_.constraints = constraints_->toPlainText().toStdString();
        emit edited();
    });
    connect(addKnob_, &QPushButton::clicked, this, [this] {
        draft_.knobs.emplace_back();
        showKnobs();
        QWidget* name = knobs_->findChild<QWidget*>(QString("knobName%1").arg(draft_.knobs.size() - 1));
        name->setFocus();
        QMetaObject::invokeMethod(name, [this, name] { knobs_->ensureWidgetVisible(name); }, Qt::QueuedConnection);
    });
    connect(propose_, &QPushButton::clicked, this, &KernelFields::proposalWanted);
    connect(entry_, &QComboBox::textActivated, this, [this](const QString& name) {
        if (std::exchange(draft_.entry, name.toStdString()) != name.toStdString()) {
            emit proposalWanted();
        }
    });
    connect(compiler_, &QComboBox::activated, this, [this] {
        draft_.compiler = compiler_->currentData().toString().toStdString();
        emit edited();
    });
    connect(compare_, &QCheckBox::clicked, this, &KernelFields::compareCompilers);
    offerCompilers({});
}

QLayout* KernelFields::topFields() {
    const auto field = [this](const char* object, const QString& spoken, const QString& hint,
                              std::string KernelDraft::* member) {
        QLineEdit* edit = fieldFor(object, spoken, [this, member]() -> std::string& { return draft_.*member; });
        edit->setPlaceholderText(hint);
        texts_.emplace_back(edit, member);
        return edit;
    };
    QLineEdit* reference = field("reference", "Reference", "The baseline", &KernelDraft::reference);
    QLineEdit* flop = field("flop", "FLOP", "Optional, such as 2 * n", &KernelDraft::flop);
    QLineEdit* flags = field("flags", "Flags", "Optional", &KernelDraft::flags);
    for (QComboBox* box : {entry_, compiler_}) {
        box->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    }
    auto* grid = new QGridLayout;
    grid->setContentsMargins({});
    addGridRow(grid, {labelOf("&Entry", entry_), entry_, labelOf("&Reference", reference), reference,
                      labelOf("F&LOP", flop), flop});
    forC_ = {labelOf("C&ompiler", compiler_), compiler_, compare_};
    addGridRow(grid, {labelOf("&Flags", flags), flags, forC_[0], compiler_});
    grid->addWidget(compare_, grid->rowCount() - 1, 4, 1, 2);
    QLineEdit* problem = field("problem", "Items to cover", "Such as width, height", &KernelDraft::problem);
    QLineEdit* block = field("block", "Block", "Such as BLOCK_X, BLOCK_Y", &KernelDraft::block);
    QLineEdit* perBlock = field("perBlock", "Items of a block", "One for each thread", &KernelDraft::perBlock);
    forGpu_ = {labelOf("&Items", problem),      problem, labelOf("&Block", block), block,
               labelOf("Per bloc&k", perBlock), perBlock};
    addGridRow(grid, forGpu_);
    for (QWidget* widget : forGpu_) {
        widget->hide();
    }
    for (const int column : {1, 3, 5}) {
        grid->setColumnStretch(column, 1);
    }
    return grid;
}

QLineEdit* KernelFields::fieldFor(const QString& object, const QString& spoken,
                                  const std::function<std::string&()>& text) {
    auto* field = named(new QLineEdit(qtText(text())), qPrintable(object), spoken);
    field->setCursorPosition(0);
    connect(field, &QLineEdit::textEdited, this, [this, text](const QString& typed) {
        text() = typed.toStdString();
        emit edited();
    });
    return field;
}

QComboBox* KernelFields::choiceFor(const QString& object, const QString& spoken, const QStringList& choices,
                                   const std::function<std::string&()>& text) {
    auto* box = named(new QComboBox, qPrintable(object), spoken);
    box->addItems(choices);
    box->setCurrentIndex(static_cast<int>(choices.indexOf(qtText(text()))));
    connect(box, &QComboBox::textActivated, this, [this, text](const QString& chosen) {
        text() = chosen.toStdString();
        showCompiler();
        emit edited();
    });
    return box;
}

void KernelFields::showKnobs() {
    const bool showsMore =
        draft_.program || std::ranges::any_of(draft_.knobs, [](const KnobDraft& knob) { return !knob.more.empty(); });
    QGridLayout* grid = showsMore ? titledGrid({{"Name", 4}, {"Kind", 0}, {"Values", 5}, {"More", 4}})
                                  : titledGrid({{"Name", 4}, {"Kind", 0}, {"Values", 5}});
    const QStringList kinds = QStringList{"values", "range", "flags", "switches"} +
                              (draft_.program ? QStringList() : QStringList{"pragma", "compiler"});
    for (std::size_t at = 0; at < draft_.knobs.size(); ++at) {
        const QString row = QString::number(at);
        const QString of = QString(" of knob %1").arg(at + 1);
        const auto text = [this, at](std::string KnobDraft::* member) {
            return [this, at, member]() -> std::string& { return draft_.knobs[at].*member; };
        };
        QLineEdit* values = fieldFor("knobValues" + row, "Values" + of, text(&KnobDraft::values));
        values->setPlaceholderText("16, 8, 32");
        QPushButton* remove = makeButton("✕", qPrintable("removeKnob" + row), "quiet");
        remove->setAccessibleName(QString("Remove knob %1").arg(at + 1));
        remove->setToolTip("Remove this knob");
        connect(remove, &QPushButton::clicked, this, [this, at] {
            draft_.knobs.erase(draft_.knobs.begin() + static_cast<std::ptrdiff_t>(at));
            addKnob_->setFocus();
            showKnobs();
            emit edited();
        });
        QWidgetList cells{fieldFor("knobName" + row, "Name" + of, text(&KnobDraft::name)),
                          choiceFor("knobKind" + row, "Kind" + of, kinds, text(&KnobDraft::kind)), values, remove};
        if (showsMore) {
            cells.insert(3, fieldFor("knobMore" + row, "More keys" + of, text(&KnobDraft::more)));
            static_cast<QLineEdit*>(cells[3])->setPlaceholderText("when = …");
            cells[3]->setToolTip(R"(Such as when = "MODE == 1". A range also takes log = true, step and default.)");
        }
        addGridRow(grid, cells);
    }
    showGrid(knobs_, grid);
    showCompiler();
    chainTabs();
}

void KernelFields::showArguments() {
    QGridLayout* grid =
        titledGrid({{"Name", 3}, {"Type", 0}, {"Role", 0}, {"Size, or value", 5}, {"Range, or .npy", 4}});
    std::vector<QString> types = transformed(elementTypeNames(), QString::fromStdString);
    QStringList roles = {"scalar", "input", "output", "inout", "scratch"};
    if (draft_.isOnGpu) {
        types.insert(types.begin(), "f16");
        roles << "local" << "constant";
    }
    for (std::size_t at = 0; at < draft_.arguments.size(); ++at) {
        const QString row = QString::number(at);
        const QString of = " of " + qtText(draft_.arguments[at].name);
        const auto text = [this, at](std::string ArgumentDraft::* member) {
            return [this, at, member]() -> std::string& { return draft_.arguments[at].*member; };
        };
        QComboBox* role = choiceFor("role" + row, "Role" + of, roles, text(&ArgumentDraft::role));
        QLineEdit* contents = fieldFor("contents" + row, "Range" + of, text(&ArgumentDraft::contents));
        const auto enable = [contents](const QString& chosen) {
            contents->setEnabled(chosen.startsWith("in") || chosen == "constant");
            contents->setPlaceholderText(contents->isEnabled() ? "The usual" : "–");
        };
        enable(role->currentText());
        connect(role, &QComboBox::currentTextChanged, contents, enable);
        addGridRow(grid,
                   {fieldFor("argumentName" + row, "Name" + of, text(&ArgumentDraft::name)),
                    choiceFor("type" + row, "Type" + of, {types.begin(), types.end()}, text(&ArgumentDraft::type)),
                    role, fieldFor("amount" + row, "Size or value" + of, text(&ArgumentDraft::amount)), contents});
    }
    showGrid(arguments_, grid);
    chainTabs();
}

void KernelFields::chainTabs() {
    const auto cellsOf = [](const QScrollArea* area) {
        QWidgetList cells;
        const QLayout* grid = area->widget()->findChild<QGridLayout*>();
        for (int at = 0; grid != nullptr && at < grid->count(); ++at) {
            cells << grid->itemAt(at)->widget();
        }
        cells.removeIf([](const QWidget* cell) { return cell->focusPolicy() == Qt::NoFocus; });
        return cells;
    };
    const QWidgetList order = QWidgetList{entry_,   texts_[0].first, texts_[1].first, texts_[2].first, compiler_,
                                          compare_, texts_[3].first, texts_[4].first, texts_[5].first, addKnob_} +
                              cellsOf(knobs_) + QWidgetList{constraints_, propose_} + cellsOf(arguments_) +
                              program_->controls();
    for (qsizetype at = 1; at < order.size(); ++at) {
        setTabOrder(order[at - 1], order[at]);
    }
}

void KernelFields::showCompiler() {
    const bool compares = std::ranges::count(draft_.knobs, "compiler", &KnobDraft::kind) > 0;
    if (compiler_->findData(qtText(draft_.compiler)) < 0) {
        compiler_->addItem(qtText(draft_.compiler), qtText(draft_.compiler));
    }
    compiler_->setCurrentIndex(compiler_->findData(qtText(draft_.compiler)));
    compiler_->setEnabled(!compares || !draft_.compiler.empty());
    compare_->setChecked(compares);
    compare_->setEnabled(compares || compilers_.size() > 1);
    compare_->setToolTip(compare_->isEnabled() ? "Makes the compiler a knob." : "Fewer than two compilers were found.");
}

void KernelFields::compareCompilers(bool compares) {
    std::erase_if(draft_.knobs, [](const KnobDraft& knob) { return knob.kind == "compiler"; });
    if (compares) {
        // The one that was chosen makes the baseline.
        QStringList names = QStringList{qtText(std::exchange(draft_.compiler, {}))} + compilers_;
        names.removeDuplicates();
        names.removeAll("");
        draft_.knobs.push_back({"COMPILER", "compiler", names.join(", ").toStdString()});
    }
    showKnobs();
    emit edited();
}

void KernelFields::offerEntries(const QStringList& names) {
    QStringList all = names + QStringList{qtText(draft_.entry)};
    all.removeDuplicates();
    entry_->clear();
    entry_->addItems(all);
    entry_->setCurrentText(qtText(draft_.entry));
}

void KernelFields::offerCompilers(const QList<std::pair<QString, QString>>& compilers) {
    compilers_.clear();
    compiler_->clear();
    compiler_->addItem("The usual one", QString(""));
    for (const auto& [name, version] : compilers) {
        compilers_ << name;
        compiler_->addItem(name + " · " + version, name);
    }
    showCompiler();
}

void KernelFields::present(const KernelDraft& draft) {
    const QSignalBlocker silence(this);
    const QString focused = isAncestorOf(QApplication::focusWidget()) ? QApplication::focusWidget()->objectName() : "";
    draft_ = draft;
    for (const auto& [field, member] : texts_) {
        field->setText(qtText(draft.*member));
        field->setCursorPosition(0);
    }
    for (QWidget* widget : forC_ + forGpu_) {
        widget->setVisible(forGpu_.contains(widget) == draft.isOnGpu);
    }
    for (QWidget* part : forSource_) {
        part->setVisible(!draft.program);
    }
    program_->setVisible(draft.program.has_value());
    program_->present(draft.program.value_or(ProgramDraft()));
    constraints_->setPlainText(qtText(draft.constraints));
    if (entry_->findText(qtText(draft.entry)) < 0) {
        entry_->addItem(qtText(draft.entry));
    }
    entry_->setCurrentText(qtText(draft.entry));
    showKnobs();
    showArguments();
    if (QWidget* again = focused.isEmpty() ? nullptr : findChild<QWidget*>(focused)) {
        again->setFocus();
    }
}

} // namespace tw::ui
