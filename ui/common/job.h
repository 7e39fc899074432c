#pragma once

#include "engine/base/error.h"

#include <QCoreApplication>

#include <functional>
#include <memory>

namespace tw::ui {

/// The latest piece of background work of some kind. Once it is abandoned or destroyed, nothing more is heard of that
/// work, which ends by itself soon after if it watches. Nobody waits for it.
class Job {
public:
    void abandon() { life_ = std::make_shared<QObject>(); }

    /// For the work's handlers.
    QObject* context() const { return life_.get(); }

    /// Abandons the earlier work, and gives the context for the next.
    QObject* restart() {
        abandon();
        return context();
    }

    /// Any thread may call what these return.
    std::function<bool()> isAbandoned() const {
        return [life = std::weak_ptr(life_)] { return life.expired(); };
    }

    /// For the engine, which calls it while it waits.
    std::function<void()> watcher() const {
        return [abandoned = isAbandoned()] {
            if (abandoned()) {
                throw WorkError("cancelled", "It was cancelled.");
            }
        };
    }

    /// Carries news of the work's progress to the window's thread.
    template <typename Handler>
    auto relay(Handler handler) const {
        return [handler, abandoned = isAbandoned()](const auto& news) {
            QMetaObject::invokeMethod(QCoreApplication::instance(), [=] {
                if (!abandoned()) {
                    handler(news);
                }
            });
        };
    }

private:
    std::shared_ptr<QObject> life_ = std::make_shared<QObject>();
};

} // namespace tw::ui
