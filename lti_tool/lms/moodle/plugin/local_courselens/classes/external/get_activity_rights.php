<?php
/**
 * Which of some capabilities a person has in each activity of a course.
 *
 * @package local_courselens
 * @license https://opensource.org/license/mit MIT
 */

namespace local_courselens\external;

use core_external\{external_api, external_function_parameters, external_multiple_structure, external_single_structure, external_value};

class get_activity_rights extends external_api {
    public static function execute_parameters(): external_function_parameters {
        return new external_function_parameters([
            'courseid' => new external_value(PARAM_INT),
            'userid' => new external_value(PARAM_INT, '0 for the caller'),
            'modnames' => new external_multiple_structure(new external_value(PARAM_ALPHANUMEXT)),
            'capabilities' => new external_multiple_structure(new external_value(PARAM_RAW)),
        ]);
    }

    public static function execute(int $courseid, int $userid, array $modnames, array $capabilities): array {
        global $USER;
        self::validate_parameters(self::execute_parameters(), compact('courseid', 'userid', 'modnames', 'capabilities'));
        self::validate_context($context = \context_course::instance($courseid));
        require_capability('local/courselens:viewrights', $context);
        $userid = $userid ?: $USER->id;
        $known = array_filter($capabilities, 'get_capability_info');
        $cms = array_filter(get_fast_modinfo($courseid, $userid)->get_cms(), fn($cm) => in_array($cm->modname, $modnames));
        return array_values(array_map(fn($cm) => [
            'cmid' => $cm->id,
            'modname' => $cm->modname,
            'uservisible' => (bool) $cm->uservisible,
            'groupmode' => $cm->effectivegroupmode,
            'capabilities' => array_values(array_filter($known, fn($name) => has_capability($name, $cm->context, $userid))),
        ], $cms));
    }

    public static function execute_returns(): external_multiple_structure {
        return new external_multiple_structure(new external_single_structure([
            'cmid' => new external_value(PARAM_INT),
            'modname' => new external_value(PARAM_ALPHANUMEXT),
            'uservisible' => new external_value(PARAM_BOOL, 'Whether the person can open it'),
            'groupmode' => new external_value(PARAM_INT),
            'capabilities' => new external_multiple_structure(new external_value(PARAM_RAW)),
        ]));
    }
}
