#pragma once

#include <QPen>
#include <QWidget>

namespace tw::ui {

/// One line of keys. Those that do not fit are left out, and its tooltip has them all.
class Legend : public QWidget {
public:
    struct Key {
        QString text;
        /// Draws the sample, centred on the origin.
        std::function<void(QPainter&)> draw;
        QString help = {};
    };

    static Key line(const QString& text, const std::function<QPen()>& pen, const QString& help = {});
    static Key patch(const QString& text, const std::function<QColor()>& color, const QString& help = {});

    Legend();
    void setKeys(QList<Key> keys);
    QString text() const { return accessibleDescription(); }

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    QList<Key> keys_;
};

} // namespace tw::ui
