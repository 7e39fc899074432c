#include "engine/base/platform/power.h"

#include <cstdint>
#include <dlfcn.h>
#include <pthread.h>
#include <sys/sysctl.h>

namespace tw {
namespace {

/// Objective-C's runtime is looked up at run time, so that the programs link without Apple's frameworks.
template <typename Function>
Function* foundationFunction(const char* name) {
    static void* const foundation =
        dlopen("/System/Library/Frameworks/Foundation.framework/Foundation", RTLD_LAZY | RTLD_LOCAL);
    return foundation != nullptr ? reinterpret_cast<Function*>(dlsym(foundation, name)) : nullptr;
}

/// Null without Foundation.
void* classNamed(const char* name) {
    auto* const find = foundationFunction<void*(const char*)>("objc_getClass");
    return find != nullptr ? find(name) : nullptr;
}

template <typename... Arguments>
void* sendMessage(void* receiver, const char* method, Arguments... arguments) {
    if (receiver == nullptr) {
        return nullptr;
    }
    void* selector = foundationFunction<void*(const char*)>("sel_registerName")(method);
    return foundationFunction<void*(void*, void*, Arguments...)>("objc_msgSend")(receiver, selector, arguments...);
}

void* processInfo() {
    return sendMessage(classNamed("NSProcessInfo"), "processInfo");
}

} // namespace

StayAwake::StayAwake() {
    // NSActivityUserInitiated, which holds off both App Nap and idle sleep.
    constexpr std::uint64_t userInitiated = 0x00FFFFFF;
    void* pool = sendMessage(classNamed("NSAutoreleasePool"), "new");
    void* reason = sendMessage(classNamed("NSString"), "stringWithUTF8String:", "Tuning kernels");
    activity_ =
        sendMessage(sendMessage(processInfo(), "beginActivityWithOptions:reason:", userInitiated, reason), "retain");
    sendMessage(pool, "drain");
}

StayAwake::~StayAwake() {
    if (activity_ != nullptr) {
        sendMessage(processInfo(), "endActivity:", activity_);
        sendMessage(activity_, "release");
    }
}

void refuseThrottling() {
    pthread_set_qos_class_self_np(QOS_CLASS_USER_INTERACTIVE, 0);
}

std::string emulatorName() {
    int translated = 0;
    std::size_t size = sizeof translated;
    sysctlbyname("sysctl.proc_translated", &translated, &size, nullptr, 0);
    return translated == 1 ? "Rosetta" : "";
}

} // namespace tw
