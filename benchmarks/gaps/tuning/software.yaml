# Questions in English and Spanish by topic. A language model wrote and labelled them.
sso:
- Do you support single sign-on?
- Can we log in with Okta via SAML?
- ¿Tienen inicio de sesión único (SSO)?
- Queremos usar SSO con Azure AD, ¿se puede?
- how to set up SAML SSO
two_factor:
- How do I turn on two-factor authentication?
- Is 2FA available?
- ¿Cómo activo la verificación en dos pasos?
- ¿Se puede usar autenticación de dos factores?
- I want to use an authenticator app for my login
export:
- How can I export my data?
- Is there a way to download everything as CSV?
- ¿Puedo exportar mis datos a Excel?
- Necesito descargar todos mis datos
- export to csv?
import:
- Can I import my boards from Trello?
- How do I migrate from another tool?
- ¿Cómo importo mis proyectos desde Asana?
- Quiero importar tareas desde otra herramienta
- Is there an importer for Jira?
cancel:
- How do I cancel my subscription?
- I want to end my plan
- Quiero darme de baja de la suscripción
- ¿Cómo cancelo mi plan?
- Hi team, please stop my subscription at the end of the month. Regards, Priya
delete_account:
- Please delete my account
- How do I remove my profile permanently?
- Quiero eliminar mi cuenta
- ¿Cómo borro mi cuenta para siempre?
- close my account and erase everything
trial:
- Can you extend my trial?
- How long is the free trial?
- ¿Hay un periodo de prueba gratis?
- ¿Cuántos días dura la prueba gratuita?
- Can I try it for free first?
nonprofit:
- Do you have a discount for nonprofits?
- We're a charity, is there special pricing?
- ¿Hay descuento para ONG?
- Somos una asociación sin ánimo de lucro, ¿tienen precio especial?
- ngo pricing?
api_limit:
- What is the API rate limit?
- I keep getting 429 errors from the API
- ¿Cuál es el límite de peticiones de la API?
- ¿Cuántas llamadas por minuto permite la API?
- How many API requests can I make per hour?
mobile:
- Is there an Android app?
- Do you have an app for iPhone?
- ¿Tienen aplicación móvil?
- ¿Se puede usar desde el celular?
- where do I get the mobile app
offline:
- Does it work offline?
- Can I use it without an internet connection?
- ¿Funciona sin conexión?
- ¿Puedo trabajar sin internet?
- is there an offline mode for flights
dark_mode:
- Is there a dark mode?
- How do I switch to a dark theme?
- ¿Cómo activo el modo oscuro?
- ¿Tiene tema oscuro?
- the white background hurts my eyes, can I make it dark
data_location:
- Where is my data stored?
- Are your servers in the EU?
- ¿En qué país están los servidores?
- ¿Dónde se alojan los datos?
- Can we have our data hosted in Europe?
slack:
- Does it integrate with Slack?
- Can I get notifications in a Slack channel?
- ¿Hay integración con Slack?
- ¿Cómo lo conecto con Slack?
- slack integration not showing up
add_user:
- How do I invite a colleague?
- I need to add more users to our team
- ¿Cómo añado a otro usuario?
- Quiero invitar a mis compañeros al equipo
- can I add 5 more seats
double_charge:
- I was charged twice this month
- There are two payments on my card for invoice 7731
- Me cobraron dos veces
- Tengo un cargo duplicado en mi tarjeta
- why did you bill me double?
change_card:
- How do I update my credit card?
- My card expired, where do I enter the new one?
- ¿Cómo cambio la tarjeta de pago?
- Quiero actualizar mi método de pago
- change payment method
restore:
- I deleted a project by accident, can I get it back?
- How do I restore a deleted task?
- Borré un archivo sin querer, ¿se puede recuperar?
- ¿Cómo recupero un proyecto eliminado?
- is there a trash bin to undo deletes
language:
- Can I change the interface language?
- Is the app available in French?
- ¿Cómo pongo la aplicación en español?
- ¿Se puede cambiar el idioma?
- which languages does the UI support
self_host:
- Can we host it ourselves?
- Is there an on-premise version?
- ¿Se puede instalar en nuestro propio servidor?
- ¿Ofrecen una versión local, on-premise?
- do you offer self-hosting with docker
