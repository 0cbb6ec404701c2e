<?php
/**
 * The plugin's pages under Local plugins.
 *
 * @package local_courselens
 * @license https://opensource.org/license/mit MIT
 */

defined('MOODLE_INTERNAL') || die();

if ($hassiteconfig) {
    $ADMIN->add('localplugins', new admin_externalpage('local_courselens_connect', get_string('connect', 'local_courselens'),
        new moodle_url('/local/courselens/connect.php')));
    $settings = new admin_settingpage('local_courselens', get_string('settings', 'local_courselens'));
    $settings->add(new admin_setting_configcheckbox('local_courselens/navigation', get_string('navigation', 'local_courselens'),
        get_string('navigation_desc', 'local_courselens'), 0));
    $ADMIN->add('localplugins', $settings);
}
