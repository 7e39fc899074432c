#include "ui/importing/import_job.h"
#include "ui/common/remedies.h"

namespace tw::ui {

void ImportJob::start(const ImportRequest& request) {
    abandon();
    cancelled_ = std::make_shared<std::atomic<bool>>(false);
    thread_.start([this, request, cancelled = cancelled_] {
        const auto tell = [&](bool isLast, auto signal, const auto& news) {
            QMetaObject::invokeMethod(this, [this, cancelled, isLast, signal, news] {
                if (cancelled == cancelled_) {
                    cancelled_ = isLast ? nullptr : cancelled;
                    emit(this->*signal)(news);
                }
            });
        };
        const auto watch = [&](const ImportReport& report) {
            tell(false, &ImportJob::progressed, report);
            return !*cancelled;
        };
        try {
            tell(true, &ImportJob::finished,
                 *cancelled ? ImportReport{.cancelled = true} : importFiles(request, watch));
        } catch (const std::exception& error) {
            tell(true, &ImportJob::failed, Problem(error).text);
        }
    });
}

void ImportJob::cancel() {
    if (cancelled_) {
        *cancelled_ = true;
    }
}

void ImportJob::abandon() {
    cancel();
    cancelled_.reset();
}

} // namespace tw::ui
