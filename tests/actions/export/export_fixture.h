#pragma once

#include "engine/actions/export/library_export.h"
#include "engine/base/platform/host.h"
#include "engine/base/text.h"
#include "engine/study/study_writer.h"
#include "tests/study/scratch_folder.h"

#include <QTemporaryDir>

#include <map>

namespace tw::test {

/// A study in a temporary folder whose path has a space, an accent and CJK. Its kernels come from the real builder;
/// their times are made up, so that a test decides which one wins.
class ExportFixture {
public:
    ExportFixture();

    /// Starts a run over these operators.
    void addRun(const std::vector<std::string>& specs, int threads = 1, Target target = hostTarget(),
                const std::string& device = "local", const std::string& blas = {});

    /// Adds a trial to the latest run: the baseline for choice 0, otherwise the suggestion with that number. With BLAS,
    /// the first calls it.
    Trial addTrial(const std::string& spec, std::size_t choice, double seconds);
    Trial addTrial(const std::string& spec, const Config& config, double seconds, const KernelObject* object);

    /// A run with the operator's baseline alone.
    Trial addBaseline(const std::string& spec, int threads = 1);

    LibraryRequest options(const std::string& name = "kernel") const;

    QTemporaryDir temporary;
    std::filesystem::path root;
    /// Where options() exports to.
    std::filesystem::path out;
    StudyWriter study;
    Run run;
};

/// Everything below a folder, hidden entries too, by relative path. A folder's contents are empty.
std::map<std::string, std::string> snapshot(const std::filesystem::path& folder);

} // namespace tw::test
