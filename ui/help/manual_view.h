#pragma once

#include <QTextBrowser>

namespace tw::ui {

/// One page of the manual, in the colours of the window.
class ManualView : public QTextBrowser {
public:
    ManualView();

    /// Returns false if the page or its heading does not exist.
    bool showPlace(const QString& place);
    const QString& page() const { return page_; }
    /// Where a link on this page leads.
    QString placeOf(const QUrl& link) const;
    void highlight(const QStringList& words);

protected:
    QVariant loadResource(int type, const QUrl& name) override;
    void changeEvent(QEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;

private:
    void render();
    void fitPictures();

    QString page_;
};

} // namespace tw::ui
