<?php
/**
 * “Re-calculate grades” and then “Close workshop”, for a teacher who could press both.
 *
 * @package local_courselens
 * @license https://opensource.org/license/mit MIT
 */

namespace local_courselens\external;

use core_external\{external_api, external_function_parameters, external_value};

class close_workshop extends external_api {
    public static function execute_parameters(): external_function_parameters {
        return new external_function_parameters([
            'workshopid' => new external_value(PARAM_INT),
            'userid' => new external_value(PARAM_INT, 'The teacher who asked for it'),
        ]);
    }

    public static function execute(int $workshopid, int $userid): bool {
        global $CFG, $DB;
        self::validate_parameters(self::execute_parameters(), compact('workshopid', 'userid'));
        $workshop = \local_courselens\workshops::open($workshopid, 'local/courselens:closeworkshop', false);
        require_all_capabilities(['mod/workshop:switchphase', 'mod/workshop:overridegrades'], $workshop->context, $userid);
        // Any other method has settings of its own, which only its form can give.
        $evaluator = $workshop->grading_evaluation_instance();
        if (!$evaluator instanceof \workshop_best_evaluation) {
            return false;
        }
        $saved = $DB->get_record('workshopeval_best_settings', ['workshopid' => $workshopid]);
        $workshop->aggregate_submission_grades();
        $evaluator->update_grading_grades($saved ?: get_config('workshopeval_best'));
        $workshop->aggregate_grading_grades();
        // Closing names the gradebook's columns again, in the language of the request.
        $before = force_current_language($workshop->course->lang ?: $CFG->lang);
        $closed = $workshop->switch_phase(\workshop::PHASE_CLOSED);
        force_current_language($before);
        return $closed;
    }

    public static function execute_returns(): external_value {
        return new external_value(PARAM_BOOL, 'Whether it was closed');
    }
}
