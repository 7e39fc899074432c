#include "engine/interchange/log_format.h"

namespace tw {

LogFormat autoTvmFormat(), autoSchedulerFormat(), metaScheduleFormat(), kernelTunerFormat(), t4Format(), kttFormat();

const std::vector<LogFormat>& logFormats() {
    static const std::vector all{t4Format(),           autoTvmFormat(),     autoSchedulerFormat(),
                                 metaScheduleFormat(), kernelTunerFormat(), kttFormat()};
    return all;
}

} // namespace tw
