#include "ui/inspector/place_links.h"

#include "ui/common/format.h"
#include "ui/common/widgets.h"

#include <QPushButton>

namespace tw::ui {

QPushButton* makeLink(const QString& text, const char* object, const QString& spoken, std::function<void()> follow) {
    QPushButton* link = named(makeButton(QString(), object, "quiet"), object, spoken);
    link->setText(link->fontMetrics().elidedText(text, Qt::ElideLeft, 150).replace('&', "&&"));
    link->setStyleSheet("padding: 0; text-decoration: underline");
    link->setCursor(Qt::PointingHandCursor);
    QObject::connect(link, &QPushButton::clicked, link, std::move(follow));
    return link;
}

QLayout* makePlaceLinks(const QString& place, const QString& file, const char* object, std::function<void()> show,
                        std::function<void()> edit) {
    QPushButton* link = makeLink(place, object, "Show " + place, std::move(show));
    link->setToolTip(plainToolTip(file));
    if (!edit) {
        return hbox({link, Filler()});
    }
    QPushButton* editor = makeLink("Edit", "editPlace", "Open " + place + " in the editor", std::move(edit));
    editor->setToolTip("Open this line in your editor");
    return hbox({link, Filler(), editor});
}

} // namespace tw::ui
