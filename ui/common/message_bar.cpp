#include "ui/common/message_bar.h"

#include "ui/common/widgets.h"

#include <QAccessible>
#include <QPlainTextEdit>
#include <QPushButton>

#include <algorithm>

namespace tw::ui {

MessageBar::MessageBar(const char* object, bool dismissible)
    : label_(makeParagraph()), more_(makeButton("More…", "wholeMessage", "quiet")),
      offer_(makeButton({}, "offer", "quiet")), dismiss_(makeButton("Dismiss", "dismiss", "quiet")) {
    setObjectName(object);
    setRole(this, "notice");
    setLayout(hbox({{label_, 1}, more_, offer_, dismiss_}, 6, {12, 7, 8, 7}));
    more_->setAccessibleName("Read the whole message");
    dismiss_->setVisible(dismissible);
    connect(more_, &QPushButton::clicked, this, &MessageBar::showAll);
    connect(offer_, &QPushButton::clicked, this, [this] {
        const std::function<void()> action = action_;
        action();
    });
    connect(dismiss_, &QPushButton::clicked, this, &QWidget::hide);
    setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Maximum);
    hide();
}

void MessageBar::reserve(int lines) {
    reservedLines_ = lines;
    QSizePolicy policy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    policy.setRetainSizeWhenHidden(true);
    setSizePolicy(policy);
    layout()->setContentsMargins(12, 0, 8, 0);
    setFixedHeight(lines * (fontMetrics().lineSpacing() + 2));
}

QString MessageBar::text() const {
    return label_->text();
}

void MessageBar::showFirst(qsizetype mostLines, const QString& text, bool isProblem) {
    const QString lines(std::max<qsizetype>(reservedLines_ > 0 ? reservedLines_ : mostLines, 1) - 1, '\n');
    label_->setMaximumHeight(fontMetrics().size(0, lines + 'x').height());
    label_->setText(text);
    offer_->hide();
    setRole(this, isProblem ? "problem" : "notice");
    setAccessibleName(text);
    setVisible(!text.isEmpty());
    offerMore();
    QAccessibleEvent alert(this, QAccessible::Alert);
    QAccessible::updateAccessibility(&alert);
}

void MessageBar::append(const QString& text, bool isProblem) {
    constexpr qsizetype mostKept = 200;
    QStringList lines = isHidden() ? QStringList() : label_->text().split('\n');
    lines.removeAll(text);
    isProblem = isProblem || (!lines.isEmpty() && property("role").toString() == "problem");
    lines.prepend(text);
    showFirst(usualLines, lines.mid(0, mostKept).join('\n'), isProblem);
}

void MessageBar::offer(const QString& text, const std::function<void()>& action) {
    action_ = action;
    offer_->setText(text);
    offer_->show();
    offerMore();
}

void MessageBar::resizeEvent(QResizeEvent* /*event*/) {
    offerMore();
}

void MessageBar::offerMore() {
    int room = contentsRect().marginsRemoved(layout()->contentsMargins()).width();
    for (const QPushButton* button : {offer_, dismiss_}) {
        room -= button->isHidden() ? 0 : button->sizeHint().width() + layout()->spacing();
    }
    const QSize needed = fontMetrics().boundingRect(0, 0, std::max(room, 1), 0, Qt::TextWordWrap, text()).size();
    const bool fits = needed.width() <= room && needed.height() <= label_->maximumHeight();
    more_->setVisible(!fits);
    label_->setAlignment(Qt::AlignLeft | (fits ? Qt::AlignVCenter : Qt::AlignTop));
}

void MessageBar::showAll() {
    auto* box = named(new QPlainTextEdit(text().replace('\n', "\n\n")), "wholeMessageText", "The whole message");
    styleAsCode(box);
    box->setFont(font());
    QWidget* popup = frameOf(vbox({box}, 0, {6, 6, 6, 6}), "box");
    popup->setParent(this, Qt::Popup);
    popup->setAttribute(Qt::WA_DeleteOnClose);
    popup->resize(std::min(width(), 56 * fontMetrics().height()), 16 * fontMetrics().height());
    popup->move(mapToGlobal(QPoint(width() - popup->width(), -popup->height())));
    popup->show();
    box->setFocus();
}

} // namespace tw::ui
