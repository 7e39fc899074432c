#include "ui/importing/import_job.h"
#include "ui/common/remedies.h"

#include <QThread>

#include <utility>

namespace tw::ui {

ImportJob::ImportJob(QObject* parent) : QObject(parent) {}

ImportJob::~ImportJob() {
    cancelled_ = true;
    if (thread_) {
        thread_->wait();
    }
}

void ImportJob::start(const ImportRequest& request) {
    if (thread_) {
        abandon();
        waiting_ = request;
    } else {
        launch(request);
    }
}

void ImportJob::cancel() {
    cancelled_ = true;
    if (std::exchange(waiting_, std::nullopt)) {
        emit finished({.cancelled = true});
    }
}

void ImportJob::abandon() {
    cancelled_ = true;
    abandoned_ = true;
    waiting_.reset();
}

void ImportJob::launch(const ImportRequest& request) {
    cancelled_ = false;
    abandoned_ = false;
    const auto watch = [this](const ImportReport& report) {
        QMetaObject::invokeMethod(this, [this, report] {
            if (!abandoned_) {
                emit progressed(report);
            }
        });
        return !cancelled_;
    };
    thread_.reset(QThread::create([this, request, watch] {
        ImportReport report;
        QString problem;
        try {
            report = importFiles(request, watch);
        } catch (const std::exception& error) {
            problem = Problem(error).text;
        }
        QMetaObject::invokeMethod(this, [this, report, problem] { end(report, problem); });
    }));
    thread_->start();
}

void ImportJob::end(const ImportReport& report, const QString& problem) {
    thread_->wait(); // It has only to return.
    thread_.reset();
    if (const std::optional<ImportRequest> next = std::exchange(waiting_, std::nullopt)) {
        launch(*next);
    } else if (!abandoned_ && problem.isEmpty()) {
        emit finished(report);
    } else if (!abandoned_) {
        emit failed(problem);
    }
}

} // namespace tw::ui
