<?php
// Prints a token for the plugin's service, as if an administrator had given one to this person by mistake.
// Usage: php token.php CONFIG USERNAME. It lasts for ten minutes.

define('CLI_SCRIPT', true);
require($argv[1]);
require_once($CFG->dirroot . '/webservice/lib.php');
\core\session\manager::set_user(get_admin());

$manager = new webservice();
$service = $manager->get_external_service_by_shortname('local_courselens', MUST_EXIST);
$userid = core_user::get_user_by_username($argv[2])->id;
$system = context_system::instance();
assign_capability('webservice/rest:use', CAP_ALLOW, $CFG->defaultuserroleid, $system);
if (!$manager->get_ws_authorised_user($service->id, $userid)) {
    $manager->add_ws_authorised_user((object) ['externalserviceid' => $service->id, 'userid' => $userid]);
}
echo \core_external\util::generate_token(EXTERNAL_TOKEN_PERMANENT, $service, $userid, $system, time() + 600);
