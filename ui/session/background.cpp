#include "ui/session/background.h"

#include <QCoreApplication>
#include <QPointer>
#include <QThreadPool>

namespace tw::ui {

void runInBackground(QObject* context, std::function<void()> work, std::function<void()> done, ProblemHandler failed) {
    // These jobs mostly wait, and a long export must not hold up the reading of new trials.
    QThreadPool* pool = QThreadPool::globalInstance();
    pool->setMaxThreadCount(std::max(pool->maxThreadCount(), 4));
    pool->start(
        [alive = QPointer(context), work = std::move(work), done = std::move(done), failed = std::move(failed)] {
            std::optional<Problem> problem;
            try {
                work();
            } catch (const std::exception& error) {
                problem.emplace(error);
            }
            QMetaObject::invokeMethod(QCoreApplication::instance(), [alive, problem, done, failed] {
                if (alive) {
                    problem ? failed(*problem) : done();
                }
            });
        });
}

} // namespace tw::ui
