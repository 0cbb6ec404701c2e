<?php
/**
 * What the two functions that change a workshop start with.
 *
 * @package local_courselens
 * @license https://opensource.org/license/mit MIT
 */

namespace local_courselens;

defined('MOODLE_INTERNAL') || die();

require_once($CFG->dirroot . '/mod/workshop/locallib.php');
require_once($CFG->libdir . '/gradelib.php');

class workshops {
    public static function open(int $id, string $capability, bool $closed): \workshop {
        global $DB;
        [$course, $cm] = get_course_and_cm_from_instance($id, 'workshop');
        \core_external\external_api::validate_context($cm->context);
        require_all_capabilities([$capability, 'mod/workshop:overridegrades'], $cm->context);
        $workshop = new \workshop($DB->get_record('workshop', ['id' => $id], '*', MUST_EXIST), $cm, $course);
        if ($workshop->phase != ($closed ? \workshop::PHASE_CLOSED : \workshop::PHASE_EVALUATION)) {
            throw new \moodle_exception('wrongphase', 'local_courselens');
        }
        return $workshop;
    }
}
