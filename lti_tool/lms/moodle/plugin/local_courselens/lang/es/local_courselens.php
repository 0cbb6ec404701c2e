<?php
/**
 * Spanish strings.
 *
 * @package local_courselens
 * @license https://opensource.org/license/mit MIT
 */

$string['badlink'] = 'Eso no es un enlace de «courselens platform link». Cópielo entero: empieza por https://.';
$string['capabilities'] = 'Para qué sirve cada una (en inglés)';
$string['confirm'] = 'Conectar';
$string['connect'] = 'Conectar CourseLens';
$string['connected'] = 'Este sitio está conectado a {$a}. El profesorado puede añadir CourseLens a un curso desde el selector de actividades. Volver a conectar solo sustituye el token.';
$string['courselens:closeworkshop'] = 'Recalcular y cerrar un taller para CourseLens';
$string['courselens:correctgrade'] = 'Corregir una calificación de un taller cerrado para CourseLens';
$string['courselens:readquestions'] = 'Leer bancos de preguntas, con sus respuestas, para CourseLens';
$string['courselens:viewgradesetup'] = 'Leer las ponderaciones del libro de calificaciones para CourseLens';
$string['courselens:viewrights'] = 'Consultar qué puede hacer una persona en cada actividad, para CourseLens';
$string['installed'] = 'CourseLens está instalado. Ahora, <a href="{$a}">conéctelo</a>.';
$string['keepaccount'] = 'Se conserva la cuenta «{$a}», que tendrá ese rol allí donde ya funciona.';
$string['keeptool'] = 'Se conserva la herramienta externa «{$a}», con sus actividades y sus columnas de calificación, y abrirá esta dirección.';
$string['lastname'] = 'servicio';
$string['link'] = 'Enlace de un solo uso';
$string['linkhint'] = 'En el servidor de CourseLens, ejecute «courselens platform link» con la dirección de este sitio. No cambia nada hasta que usted lo confirme en la página siguiente.';
$string['navigation'] = 'Enlace en cada curso';
$string['navigation_desc'] = 'Añade CourseLens a la navegación de cada curso. El enlace abre la actividad CourseLens del curso, o permite al profesorado añadirla.';
$string['plan'] = 'Al conectar con <strong>{$a}</strong> ocurre lo siguiente. Continúe solo si ese es el CourseLens de su institución.';
$string['planaccount'] = 'Se crea la cuenta «local_courselens», con ese rol en todos los cursos. Nadie puede iniciar sesión con ella.';
$string['planrole'] = 'El rol «CourseLens plugin» tiene {$a} capacidades. Puede leer los nombres, correos, trabajos, calificaciones, respuestas a encuestas y mensajes en foros de los estudiantes, así como el material y los bancos de preguntas. Puede poner calificaciones en los talleres y cerrarlos.';
$string['planservice'] = 'Se activan los servicios web y el protocolo REST. El servicio «CourseLens plugin» solo admite una cuenta.';
$string['plantoken'] = 'Se crea un token para esa cuenta y se envía a {$a}. No caduca, y sustituye a los que este plugin haya creado antes.';
$string['plantool'] = 'Se añade y se activa la herramienta externa «CourseLens», que aparece en el selector de actividades. Recibe el nombre y el correo de quien la abre.';
$string['pluginname'] = 'CourseLens';
$string['privacy:metadata'] = 'El plugin CourseLens no guarda datos personales. CourseLens lee los datos de los cursos mediante servicios web, y tiene sus propias funciones de exportación y borrado.';
$string['profile'] = 'Este sitio tiene campos de perfil obligatorios. CourseLens no podrá leer nada hasta que usted <a href="{$a}">los rellene en su cuenta</a>.';
$string['refused'] = 'CourseLens rechazó la solicitud, y allí no ha cambiado nada. {$a}';
$string['roledescription'] = 'Lo que puede hacer la cuenta de servicio de CourseLens. Al actualizar el plugin se añade lo que necesite la nueva versión.';
$string['rolename'] = 'CourseLens plugin';
$string['settings'] = 'Ajustes de CourseLens';
$string['teachersgrade'] = 'La calificación está sobrescrita o bloqueada en el libro de calificaciones.';
$string['unreachable'] = 'Moodle no recibió respuesta de CourseLens en {$a}. Su dirección y su puerto deben estar permitidos en General › Seguridad › Seguridad HTTP, y este servidor debe confiar en su certificado.';
$string['wrongphase'] = 'El taller no está en la fase adecuada para esto.';
