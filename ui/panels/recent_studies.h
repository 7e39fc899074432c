#pragma once

#include "ui/common/job.h"

#include <QWidget>

#include <functional>

class QLabel;

namespace tw::ui {

/// The recent studies, each with its result and its state, which are read anew whenever the list is shown.
class RecentStudies : public QWidget {
public:
    explicit RecentStudies(std::function<void(const QString&)> open);
    void refresh();

private:
    struct Row {
        QString path;
        QWidget* button;
        QLabel* result;
        QLabel* state;
        QLabel* date;
    };

    Row addRow(const QString& path);
    void read(QList<Row> rows);

    std::function<void(const QString&)> open_;
    QWidget* list_ = nullptr;
    Job reading_;
};

} // namespace tw::ui
