#include "ui/inspector/assembly_view.h"

#include "engine/base/text.h"
#include "ui/common/format.h"
#include "ui/common/widgets.h"
#include "ui/inspector/code_pane.h"
#include "ui/inspector/code_text.h"

#include <QPushButton>
#include <QScopedValueRollback>
#include <QSplitter>

#include <algorithm>
#include <map>
#include <utility>

namespace tw::ui {
namespace {

QString countsAbove(const TrialAssembly& listed, bool withTrial) {
    const Assembly& code = listed.code;
    QStringList lines;
    if (withTrial) {
        lines << QString("Trial %1").arg(listed.trial);
    }
    lines << (code.hotLoop ? "Hot loop: " + qtText(textOf(code.hotLoop->counts)) : "The entry reaches no loop.");
    if (!code.functionName.empty()) {
        lines << "Function: " + qtText(textOf(code.function.counts));
    }
    return lines.join('\n');
}

/// The numbers, from 1, of the listing's lines that pass the test.
QList<int> linesWhere(const Assembly& code, const auto& passes) {
    QList<int> numbers;
    for (int at = 0; at < std::ssize(code.lines); ++at) {
        if (passes(code.lines[at])) {
            numbers << at + 1;
        }
    }
    return numbers;
}

/// The first of the hot loop's instructions that come from the line with most of them.
int heartOf(const Assembly& code) {
    std::map<std::pair<int, int>, std::vector<int>> bySource;
    for (const int number : linesWhere(code, [](const AssemblyLine& one) { return one.inHotLoop && one.line > 0; })) {
        bySource[{code.lines[number - 1].file, code.lines[number - 1].line}].push_back(number);
    }
    const auto most = std::ranges::max_element(bySource, {}, [](const auto& entry) { return entry.second.size(); });
    return most == bySource.end() ? code.function.firstLine + 2 : most->second.front();
}

} // namespace

AssemblyView::AssemblyView(const char* object)
    : panes_{new CodePane(object, "Assembly"), new CodePane("comparedAssembly", "Assembly of the marked trial")},
      sides_(new QSplitter), sourceName_(new ElidedLabel("muted", Qt::ElideLeft)),
      source_(named(new CodeText, "assemblySource", "Source of the assembly")) {
    setRole(this, "sheet");
    QPushButton* hotLoop = makeButton("Hot loop", "hotLoop", "quiet");
    hotLoop->setToolTip("Go back to the innermost loop with the most arithmetic. A bar in the margin marks it.");
    panes_[0]->addTool(hotLoop);
    panes_[0]->onEnlarge([this] { openWindow(); });
    panes_[1]->onEnlarge({});
    sourceBox_ = frameOf(vbox({sourceName_, {source_, 1}}, 2, {8, 4, 8, 8}));

    auto* whole = new QSplitter(Qt::Vertical);
    whole->addWidget(sides_);
    whole->addWidget(sourceBox_);
    whole->setSizes({3000, 1000});
    whole->setChildrenCollapsible(false);
    sides_->setChildrenCollapsible(false);
    for (std::size_t side = 0; side < panes_.size(); ++side) {
        sides_->addWidget(panes_.at(side));
        connect(panes_.at(side)->text(), &CodeText::cursorPositionChanged, this, [this, side] { followListing(side); });
    }
    setLayout(vbox({whole}));
    connect(source_, &CodeText::cursorPositionChanged, this, &AssemblyView::followSource);
    connect(hotLoop, &QPushButton::clicked, this, &AssemblyView::goToHotLoops);
    arrange();
}

CodePane* AssemblyView::clear() {
    listings_.clear();
    file_.clear();
    arrange();
    return panes_[0];
}

void AssemblyView::showListings(std::vector<TrialAssembly> listings, const QString& remark) {
    clear();
    for (std::size_t side = 0; side < listings.size(); ++side) {
        const TrialAssembly& listed = listings[side];
        const bool isRepeated = side > 0 && listed.caveat == listings[0].caveat;
        QStringList lines = {countsAbove(listed, listings.size() > 1), isRepeated ? QString() : qtText(listed.caveat),
                             side == 0 ? remark : QString()};
        lines.removeAll(QString());
        panes_.at(side)->showCode(qtText(listed.code.text()), Language::Assembly, lines.join('\n'));
        panes_.at(side)->text()->setBand(
            linesWhere(listed.code, [](const AssemblyLine& one) { return one.inHotLoop; }));
    }
    listings_ = std::move(listings);
    remark_ = remark;
    arrange();
    sides_->setSizes({1000, 1000});
    goToHotLoops();
}

std::optional<SourcePlace> AssemblyView::place() const {
    return file_.empty() ? std::nullopt : std::optional(SourcePlace{qtText(file_), source_->currentLine()});
}

void AssemblyView::resizeEvent(QResizeEvent* event) {
    QFrame::resizeEvent(event);
    arrange();
}

void AssemblyView::arrange() {
    constexpr int roomForTwo = 560;
    const bool compares = listings_.size() > 1;
    const bool stacks = compares && width() < roomForTwo;
    const bool hasSource =
        !listings_.empty() && !std::ranges::all_of(listings_[0].sources, [](const auto& text) { return text.empty(); });
    panes_[1]->setVisible(compares);
    panes_[1]->showTools(!stacks);
    sides_->setOrientation(stacks ? Qt::Vertical : Qt::Horizontal);
    sourceBox_->setVisible(hasSource && !stacks);
}

void AssemblyView::goToHotLoops() {
    for (std::size_t side = listings_.size(); side-- > 0;) {
        panes_.at(side)->text()->goTo(heartOf(listings_[side].code));
        followListing(side);
    }
    for (std::size_t side = 0; side < listings_.size(); ++side) {
        const Assembly& code = listings_[side].code;
        panes_.at(side)->text()->scrollTo(code.hotLoop.value_or(code.function).firstLine + 1);
    }
}

void AssemblyView::followListing(std::size_t side) {
    const int number = panes_.at(side)->text()->currentLine();
    if (following_ || side >= listings_.size() || number > std::ssize(listings_[side].code.lines)) {
        return;
    }
    const QScopedValueRollback guard(following_, true);
    const TrialAssembly& listed = listings_[side];
    const AssemblyLine& line = listed.code.lines[number - 1];
    if (line.line > 0) {
        if (std::exchange(file_, listed.code.files[line.file]) != listed.code.files[line.file]) {
            source_->setCode(qtText(listed.sources[line.file]), Language::C);
        }
        source_->goTo(line.line);
        source_->scrollTo(line.line);
    }
    markInstructionsOf(line.line, panes_.at(side)->text());
}

void AssemblyView::followSource() {
    if (!following_) {
        markInstructionsOf(source_->currentLine(), nullptr);
    }
}

void AssemblyView::markInstructionsOf(int line, const CodeText* steady) {
    source_->setRelated(line > 0 ? QList{line} : QList<int>());
    sourceName_->setText(line > 0 ? QString("%1, line %2").arg(qtPath(pathFromText(file_).filename())).arg(line)
                                  : "No source line stands for this one.");
    for (std::size_t side = 0; side < listings_.size(); ++side) {
        const Assembly& code = listings_[side].code;
        const QList<int> related = linesWhere(code, [&](const AssemblyLine& one) {
            return line > 0 && one.line == line && code.files[one.file] == file_;
        });
        CodeText* text = panes_.at(side)->text();
        text->setRelated(related);
        if (text != steady && !related.empty()) {
            const auto hot =
                std::ranges::find_if(related, [&](int number) { return code.lines[number - 1].inHotLoop; });
            text->scrollTo(hot == related.end() ? related.front() : *hot);
        }
    }
}

void AssemblyView::openWindow() {
    auto* copy = new AssemblyView("enlargedCode");
    copy->panes_[0]->onEnlarge({});
    showAsWindow(copy, this, accessibleDescription() + ": Assembly");
    copy->showListings(listings_, remark_);
}

} // namespace tw::ui
