#include "ui/inspector/code_pane.h"

#include "ui/common/widgets.h"
#include "ui/inspector/code_text.h"

#include <QLineEdit>
#include <QPushButton>
#include <QShortcut>

namespace tw::ui {
namespace {

constexpr const char* narrowTool = "padding-left: 4px; padding-right: 4px";

} // namespace

void showAsWindow(QWidget* widget, const QWidget* origin, const QString& title) {
    widget->setParent(origin->window(), Qt::Window);
    widget->setAttribute(Qt::WA_DeleteOnClose);
    widget->setWindowTitle(title);
    new QShortcut(QKeySequence::Cancel, widget, [widget] { widget->close(); });
    widget->resize(1000, 640);
    widget->show();
}

CodePane::CodePane(const char* object, const QString& title)
    : title_(title), field_(named(new QLineEdit, "codeSearch", "Search: " + title)),
      count_(named(makeLabel({}, "muted"), "matches")), enlarge_(makeButton("Enlarge", "enlargeCode", "quiet")),
      remark_(named(makeParagraph({}, "muted"), "codeRemark")), text_(named(new CodeText, object, title)),
      message_(named(makeParagraph({}, "muted"), "codeMessage")), offer_(makeButton(QString(), "codeOffer")) {
    setRole(this, "sheet");
    field_->setPlaceholderText("Search");
    field_->setToolTip("Enter finds the next, and Shift+Enter the one before");
    message_->setAlignment(Qt::AlignCenter);
    enlarge_->setToolTip("Open it in a window of its own");

    QPushButton* wrap = makeToggle("Wrap", "wrapCode");
    wrap->setToolTip("Break long lines at the edge of the pane");
    connect(wrap, &QPushButton::toggled, this,
            [this](bool wraps) { text_->setLineWrapMode(wraps ? CodeText::WidgetWidth : CodeText::NoWrap); });
    for (QPushButton* tool : {wrap, enlarge_}) {
        tool->setStyleSheet(narrowTool);
    }
    toolRow_ = hbox({{field_, 1}, count_, wrap, enlarge_}, 2);
    tools_ = frameOf(toolRow_);
    notice_ = frameOf(vbox({Filler(), message_, {offer_, 0, Qt::AlignHCenter}, Filler()}, usualSpacing, {9, 9, 9, 9}));
    setLayout(vbox({tools_, remark_, {text_, 1}, {notice_, 1}}, usualSpacing, {8, 8, 8, 8}));

    connect(field_, &QLineEdit::textChanged, this, [this] { search(Search::FromHere); });
    connect(field_, &QLineEdit::returnPressed, this, [this] { search(Search::Next); });
    new QShortcut(Qt::SHIFT | Qt::Key_Return, field_, [this] { search(Search::Previous); }, Qt::WidgetShortcut);
    connect(text_, &CodeText::searchRequested, this, [this] {
        field_->setFocus();
        field_->selectAll();
    });
    connect(enlarge_, &QPushButton::clicked, this, [this] { enlargement_(); });
    connect(offer_, &QPushButton::clicked, this, [this] { std::exchange(action_, [] {})(); });
    showMessage({});
}

void CodePane::showCode(const QString& text, Language language, const QString& remark) {
    notice_->hide();
    tools_->show();
    text_->show();
    setRemark(remark);
    layout()->activate();
    text_->setCode(text, language);
    search(Search::FromHere);
}

void CodePane::mark(int line, int column, const QString& remark) {
    setRemark(remark);
    layout()->activate();
    text_->mark(line, column);
}

void CodePane::showMessage(const QString& text) {
    for (QWidget* widget : std::initializer_list<QWidget*>{tools_, remark_, text_, offer_}) {
        widget->hide();
    }
    message_->setText(text);
    notice_->show();
}

void CodePane::offer(const QString& text, std::function<void()> action) {
    action_ = std::move(action);
    offer_->setText(text);
    offer_->show();
}

void CodePane::addTool(QWidget* tool) {
    tool->setStyleSheet(narrowTool);
    toolRow_->insertWidget(toolRow_->indexOf(count_) + 1, tool);
    setTabOrder(field_, tool);
}

void CodePane::showTools(bool shown) {
    tools_->setVisible(shown && !text_->isHidden());
}

void CodePane::onEnlarge(std::function<void()> action) {
    enlargement_ = std::move(action);
    enlarge_->setVisible(static_cast<bool>(enlargement_));
}

void CodePane::setRemark(const QString& remark) {
    remark_->setText(remark);
    remark_->setVisible(!remark.isEmpty());
}

void CodePane::search(Search direction) {
    const QString sought = field_->text();
    count_->setVisible(!sought.isEmpty());
    if (sought.isEmpty()) {
        return;
    }
    const QString code = text_->toPlainText();
    QList<qsizetype> places;
    for (qsizetype at = 0; (at = code.indexOf(sought, at, Qt::CaseInsensitive)) >= 0; at += sought.size()) {
        places << at;
    }
    QTextCursor cursor = text_->textCursor();
    const int here = cursor.selectionStart();
    cursor.setPosition(here);
    if (places.empty()) {
        count_->setText("None");
    } else {
        const qsizetype following =
            std::ranges::lower_bound(places, here + (direction == Search::Next ? 1 : 0)) - places.begin();
        const qsizetype index = (following + (direction == Search::Previous ? places.size() - 1 : 0)) % places.size();
        cursor.setPosition(static_cast<int>(places[index]));
        cursor.setPosition(static_cast<int>(places[index] + sought.size()), QTextCursor::KeepAnchor);
        count_->setText(QString("%1 of %2").arg(index + 1).arg(places.size()));
    }
    text_->setTextCursor(cursor);
    text_->centerCursor();
}

void CodePane::openWindow() {
    auto* copy = new CodePane("enlargedCode", title_);
    copy->onEnlarge({});
    showAsWindow(copy, this, accessibleDescription() + ": " + title_);
    copy->showCode(text_->toPlainText(), text_->language());
    copy->mark(text_->markedLine(), 0, remark_->text());
}

} // namespace tw::ui
