#include "ui/inspector/code_pane.h"

#include "ui/common/widgets.h"
#include "ui/inspector/code_text.h"

#include <QLineEdit>
#include <QPushButton>
#include <QShortcut>

namespace tw::ui {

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

    tools_ = frameOf(hbox({{field_, 1}, count_, enlarge_}));
    notice_ = frameOf(vbox({Filler(), message_, {offer_, 0, Qt::AlignHCenter}, Filler()}, usualSpacing, {9, 9, 9, 9}));
    setLayout(vbox({tools_, remark_, {text_, 1}, {notice_, 1}}, usualSpacing, {8, 8, 8, 8}));

    connect(field_, &QLineEdit::textChanged, this, [this] { search(Search::FromHere); });
    connect(field_, &QLineEdit::returnPressed, this, [this] { search(Search::Next); });
    new QShortcut(Qt::SHIFT | Qt::Key_Return, field_, [this] { search(Search::Previous); }, Qt::WidgetShortcut);
    connect(text_, &CodeText::searchRequested, this, [this] {
        field_->setFocus();
        field_->selectAll();
    });
    connect(enlarge_, &QPushButton::clicked, this, &CodePane::openWindow);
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
    copy->setParent(window(), Qt::Window);
    copy->setAttribute(Qt::WA_DeleteOnClose);
    copy->setWindowTitle(accessibleDescription() + ": " + title_);
    copy->enlarge_->hide();
    new QShortcut(QKeySequence::Cancel, copy, [copy] { copy->close(); });
    copy->resize(900, 640);
    copy->show();
    copy->showCode(text_->toPlainText(), text_->language());
    copy->mark(text_->markedLine(), 0, remark_->text());
}

} // namespace tw::ui
