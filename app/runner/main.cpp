#include "engine/base/platform/host.h"
#include "engine/base/platform/power.h"
#include "engine/base/platform/remote.h"
#include "engine/runner/runner.h"
#include "engine/trial/messages/frame.h"
#include "engine/trial/target.h"

#include <iostream>
#include <string_view>

int main(int argc, char** argv) {
    tw::nameProcess("tunewright-runner");
    tw::refuseThrottling();
    if (argc == 1) {
        return tw::runSupervisor();
    }
    if (argc > 2 && argv[1] == std::string_view("--started-as")) {
        return tw::runSupervisor({argv + 2, argv + argc});
    }
    const std::string_view flag = argc == 2 ? argv[1] : "";
    if (flag == tw::measuringChildFlag) {
        return tw::runMeasuringChild();
    }
    if (flag == "--version") {
        std::cout << "tunewright-runner " TUNEWRIGHT_VERSION ", protocol " << tw::protocolVersion << ", "
                  << nameOf(tw::hostTarget()) << ", " << tw::cpuName() << '\n';
        return 0;
    }
    const bool asked = flag == "--help";
    (asked ? std::cout : std::cerr) << "Usage: tunewright-runner [--version | --started-as WORD...]\n"
                                       "Checks and times kernels for Tunewright, which starts it and talks to it on "
                                       "its standard streams.\n"
                                       "It starts itself again, by the words after --started-as if there are any, such "
                                       "as an emulator and its own path.\n";
    return asked ? 0 : 2;
}
