#include "ui/inspector/code_text.h"

#include "ui/common/theme.h"
#include "ui/common/widgets.h"

#include <QPainter>
#include <QScrollBar>
#include <QTextBlock>

#include <algorithm>

namespace tw::ui {

CodeText::CodeText() : highlighter_(new CodeHighlighter(document())), gutter_(new QWidget(this)) {
    styleAsCode(this);
    setLineWrapMode(NoWrap);
    setWordWrapMode(QTextOption::WrapAtWordBoundaryOrAnywhere);
    setCornerWidget(new QWidget); // The style would draw a box between the scroll bars.
    gutter_->installEventFilter(this);
    connect(this, &QPlainTextEdit::updateRequest, gutter_, qOverload<>(&QWidget::update));
    connect(verticalScrollBar(), &QScrollBar::valueChanged, this, &CodeText::revealVisible);
}

void CodeText::setCode(const QString& text, Language language) {
    language_ = language;
    markedLine_ = 0;
    related_.clear();
    band_.clear();
    highlighter_->reset(language);
    setTabStopDistance(4 * QFontMetricsF(font()).horizontalAdvance(' '));
    setPlainText(text);
    highlighter_->forget();
    showMark();
    placeGutter();
    revealVisible();
}

void CodeText::mark(int line, int column) {
    const QTextBlock block = document()->findBlockByNumber(line - 1);
    markedLine_ = block.isValid() ? line : 0;
    showMark();
    if (block.isValid()) {
        QTextCursor cursor(block);
        cursor.setPosition(block.position() + std::clamp(column - 1, 0, block.length() - 1));
        setTextCursor(cursor);
        centerCursor();
    }
}

void CodeText::goTo(int line) {
    setTextCursor(QTextCursor(document()->findBlockByNumber(std::clamp(line, 1, blockCount()) - 1)));
}

void CodeText::scrollTo(int line) {
    verticalScrollBar()->setValue(
        document()->findBlockByNumber(std::clamp(line - 1, 1, blockCount()) - 1).firstLineNumber());
}

void CodeText::setRelated(const QList<int>& lines) {
    related_ = lines;
    showMark();
}

void CodeText::setBand(const QList<int>& lines) {
    band_ = lines;
    gutter_->update();
}

void CodeText::showMark() {
    QList<QTextEdit::ExtraSelection> tinted;
    const auto tint = [&](int line, const QColor& colour) {
        if (const QTextBlock block = document()->findBlockByNumber(line - 1); block.isValid()) {
            QTextEdit::ExtraSelection selection{QTextCursor(block), {}};
            selection.format.setBackground(colour);
            selection.format.setProperty(QTextFormat::FullWidthSelection, true);
            tinted << selection;
        }
    };
    for (const int line : related_) {
        tint(line, colors().accentWash);
    }
    tint(markedLine_, colors().failureWash);
    setExtraSelections(tinted);
}

bool CodeText::event(QEvent* event) {
    const bool isKey = event->type() == QEvent::ShortcutOverride || event->type() == QEvent::KeyPress;
    if (isKey && static_cast<QKeyEvent*>(event)->matches(QKeySequence::Find)) {
        event->accept(); // Here it searches the code, and not the table of trials.
        if (event->type() == QEvent::KeyPress) {
            emit searchRequested();
        }
        return true;
    }
    if (event->type() == QEvent::PaletteChange) {
        highlighter_->forget();
        revealVisible();
        showMark();
    }
    return QPlainTextEdit::event(event);
}

bool CodeText::eventFilter(QObject* watched, QEvent* event) {
    if (watched == gutter_ && event->type() == QEvent::Paint) {
        paintGutter();
        return true;
    }
    return QPlainTextEdit::eventFilter(watched, event);
}

void CodeText::resizeEvent(QResizeEvent* event) {
    QPlainTextEdit::resizeEvent(event);
    placeGutter();
    revealVisible();
}

void CodeText::revealVisible() {
    highlighter_->reveal(firstVisibleBlock().blockNumber(), height() / std::max(1, fontMetrics().lineSpacing()) + 2);
}

void CodeText::placeGutter() {
    const bool numbered = language_ != Language::Log && language_ != Language::Loops;
    const int width = numbered ? fontMetrics().horizontalAdvance(QString::number(blockCount())) + 12 : 0;
    setViewportMargins(width, 0, 0, 0);
    gutter_->setGeometry(contentsRect().left(), contentsRect().top(), width, viewport()->height());
}

void CodeText::paintGutter() {
    QPainter painter(gutter_);
    painter.setFont(font());
    for (QTextBlock block = firstVisibleBlock(); block.isValid(); block = block.next()) {
        const QRectF line = blockBoundingGeometry(block).translated(contentOffset());
        if (line.top() > gutter_->height()) {
            break;
        }
        const QRectF cell(0, line.top(), gutter_->width(), fontMetrics().height());
        const bool marked = block.blockNumber() + 1 == markedLine_;
        if (marked) {
            painter.fillRect(cell, colors().failure);
        }
        if (std::ranges::binary_search(band_, block.blockNumber() + 1)) {
            painter.fillRect(QRectF(0, line.top(), 3, line.height()), colors().accent);
        }
        painter.setPen(marked ? colors().surface : colors().muted);
        painter.drawText(cell.adjusted(0, 0, -5, 0), Qt::AlignRight, QString::number(block.blockNumber() + 1));
    }
}

} // namespace tw::ui
