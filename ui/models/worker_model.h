#pragma once

#include "ui/common/cell_model.h"
#include "ui/models/study_data.h"

namespace tw::ui {

/// Builders and devices, and what each did in the latest stretch of time.
class WorkerModel : public CellModel {
public:
    enum Columns { Name, Doing, Busy, Timeline };

    /// A job, as fractions of the stretch.
    struct Job {
        double from = 0;
        double to = 0;
        std::string work;
        bool failed = false;
    };

    explicit WorkerModel(const StudyData* data, QObject* parent = nullptr);

    /// Looks at the seconds up to the run's last news.
    void refresh(double seconds);
    const std::vector<Job>& jobsOf(int row) const { return workers_[row].jobs; }

private:
    struct Worker {
        std::string name;
        QString doing;
        std::vector<Job> jobs;
        /// The fraction of the stretch.
        double busy = 0;
    };

    std::vector<Worker> gather(double seconds) const;
    QString doingText(const WorkerProgress& worker) const;

    const StudyData* data_;
    std::vector<Worker> workers_;
};

/// Such as "Building" for "build".
QString workText(const std::string& work);

} // namespace tw::ui
